"""Finding a snapshot, and mapping its arrays into memory."""

import mmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from stream_edl.errors import EdlError
from stream_edl.kb.manifest import Manifest, read_manifest
from stream_edl.kb.starter import starter_folder

PRELOAD_BYTES = 1 << 30


class Snapshot(NamedTuple):
    """`folder` is None for the empty knowledge base."""

    manifest: Manifest
    folder: Path | None

    def array(self, name: str, dtype: DTypeLike) -> NDArray[Any]:
        """A file as an array. Processes share its pages, and a write stays private to this one."""
        if self.folder is None:
            return np.zeros(0, dtype)
        path = self.folder / name
        if not path.is_file() or path.stat().st_size != self.manifest.files[name]:
            raise EdlError(f"{path} is missing or cut short. Copy or build the knowledge base again.")
        if not self.manifest.files[name]:
            return np.zeros(0, dtype)
        with path.open("rb") as file:
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), dtype)

    def preload(self) -> None:
        """Read a small snapshot into the system's cache in one sweep, lest documents wait for the disk."""
        if self.folder and sum(self.manifest.files.values()) <= PRELOAD_BYTES:
            for path in (*self.folder.glob("names/*.sst"), *map(self.folder.joinpath, self.manifest.files)):
                with path.open("rb", buffering=0) as file:
                    while file.read(1 << 20):
                        pass


def find_snapshot(where: str | Path) -> Snapshot:
    """`where` is a folder, "starter" or "none"."""
    if where == "none":
        return Snapshot(Manifest(content_id="none"), None)
    folder = starter_folder() if where == "starter" else Path(where).expanduser().resolve()
    manifest = read_manifest(folder)
    return Snapshot(manifest, manifest.snapshot_in(folder))
