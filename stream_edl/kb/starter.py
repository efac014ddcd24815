"""The starter knowledge base, which ships packed and is unpacked into the cache on first use."""

from pathlib import Path
from zipfile import ZipFile

from stream_edl.errors import EdlError
from stream_edl.kb.manifest import MANIFEST, decode_manifest
from stream_edl.paths import PACKAGE_DATA, cache_dir

STARTER = PACKAGE_DATA / "starter.zip"


def starter_folder() -> Path:
    if not STARTER.is_file():
        if (PACKAGE_DATA / "starter").exists():  # INTERIM
            return (PACKAGE_DATA / "starter").resolve()  # INTERIM
        raise EdlError(f"This installation lacks {STARTER}. Install stream-edl again, or give --kb DIR.")
    with ZipFile(STARTER) as archive:
        manifest = decode_manifest(archive.read(MANIFEST), STARTER)
    folder = cache_dir() / f"starter-{manifest.content_id}"
    if not (folder / MANIFEST).is_file():
        from stream_edl.kb.build.archive import unpack  # DuckDB and Arrow load only this once.

        unpack(STARTER, folder)
    return folder
