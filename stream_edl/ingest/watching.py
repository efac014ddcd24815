"""Watching files and folders for what is new, has grown or was edited."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from threading import Event
from typing import BinaryIO

from msgspec import Struct

from stream_edl.ingest.documents import Item
from stream_edl.ingest.folders import file_origin, files_under
from stream_edl.ingest.formats.detect import Format, opened
from stream_edl.ingest.formats.origin import Origin
from stream_edl.ingest.formats.readers import UNREADABLE, read_format, refusal
from stream_edl.ingest.growing import Position, complete_lines, resume
from stream_edl.ingest.options import SourceOptions
from stream_edl.ingest.outlet import BATCH, Outlet
from stream_edl.ingest.streams import GZIP, Chunks, chunks_of

SCAN_INTERVAL = 0.25
QUIET = 1.0
"""Seconds for which a file must stay as it is to count as written."""

QUIET_WHILE_OPEN = 60.0
"""The same, for a file that a program still has open for writing."""

FORGET_AFTER = 10.0
"""Seconds after which a file that is gone is not being saved anew, so that its name is free."""

Signature = tuple[int, int, int]


class FileState(Struct):
    """`signature` is of the file as last read to its end. `reading` is set until a pass has ended."""

    options: str
    signature: Signature | None = None
    position: Position = Position()
    reading: bool = False


class Watcher:
    def __init__(
        self,
        roots: Sequence[Path],
        options: SourceOptions,
        outlet: Outlet,
        subscribe: Callable[[Chunks], None],
        skip: Collection[Path],
        stop: Event,
    ) -> None:
        self._roots, self._options, self._outlet = roots, options, outlet
        self._subscribe, self._skip, self._stop = subscribe, skip, stop
        self._done: dict[Path, Signature] = {}
        self._changed: dict[Path, tuple[Signature, float]] = {}
        self._last_found: dict[str, float] = {}
        self._keys: dict[Path, str] = {}

    def read_once(self) -> None:
        """Each file in order, waiting for any that a program is still writing."""
        for path in self._files():
            while not self._visit(path, quiet=0) and not self._stop.wait(SCAN_INTERVAL):
                pass

    def watch(self) -> None:
        folders = tuple(f"file:{file_origin(root).key}/" for root in self._roots)
        self._last_found = {
            key: time.monotonic() for key in self._outlet.seen.sources() if key.startswith(folders)
        }
        while not self._stop.is_set():
            started = time.monotonic()
            paths = list(self._files())
            listing_time = time.monotonic() - started
            self._forget_all_but(paths)
            for path in paths:
                self._visit(path, QUIET)
            self._stop.wait(max(SCAN_INTERVAL, 20 * listing_time))

    def _files(self) -> Iterator[Path]:
        return (path for root in self._roots for path in files_under(root, self._skip))

    def _forget_all_but(self, paths: list[Path]) -> None:
        now = time.monotonic()
        self._keys = {path: self._keys.get(path) or "file:" + file_origin(path).key for path in paths}
        self._last_found |= dict.fromkeys(self._keys.values(), now)
        self._done = {path: value for path, value in self._done.items() if path in self._keys}
        self._changed = {path: value for path, value in self._changed.items() if path in self._keys}
        for key in [key for key, found in self._last_found.items() if now - found > FORGET_AFTER]:
            self._outlet.seen.forget(key)
            del self._last_found[key]

    def _visit(self, path: Path, quiet: float) -> bool:
        """Publish what the file has to give, and say whether that was all."""
        try:
            status = path.stat()
        except OSError:
            return True
        signature = (status.st_ino, status.st_size, status.st_ctime_ns)
        if self._done.get(path) == signature or self._stop.is_set():
            return True
        if path not in self._changed or self._changed[path][0] != signature:
            self._changed[path] = (signature, time.monotonic())
        still_for = time.monotonic() - self._changed[path][1]
        origin = file_origin(path)
        key = "file:" + origin.key
        state = self._outlet.seen.state(key, FileState) or FileState(self._options.fingerprint())
        if state.options != self._options.fingerprint():
            state = FileState(self._options.fingerprint(), reading=True)
        written = state.signature == signature or (
            still_for >= quiet and (still_for >= QUIET_WHILE_OPEN or not _is_open_for_writing(path))
        )
        if state.signature != signature:
            try:
                with path.open("rb", buffering=0) as file:
                    is_list = self._read(file, origin, key, state, named=path in self._roots, written=written)
            except FileNotFoundError:
                return True
            except UNREADABLE as error:
                is_list = False
                if written:
                    self._outlet.publish([refusal(origin.name, error)])
            # A list's feeds are subscribed to anew at each start.
            if written and not is_list and not self._stop.is_set():
                state.signature, state.reading = signature, False
                self._outlet.seen.save_state(key, state)
        if written:
            self._done[path] = signature
            del self._changed[path]
        return written

    def _read(
        self, file: BinaryIO, origin: Origin, key: str, state: FileState, *, named: bool, written: bool
    ) -> bool:
        """Publish the file's news, and say whether it is a list of feeds."""
        size = os.fstat(file.fileno()).st_size
        if not size:
            return False
        plain = file.read(len(GZIP)) != GZIP and not self._options.encoding
        file.seek(0)
        form, chunks = opened(chunks_of(file), origin, self._options)
        if form in ("jsonl", "lines") and plain:
            self._read_lines(
                file, form, origin, key, state, end=size if written else complete_lines(file, size)
            )
        elif written and form == "opml" and named:
            self._subscribe(chunks)
            return True
        elif written:
            self._publish(key, form, read_format(form, chunks, origin, self._options), appended=False)
            if form == "feed":
                self._outlet.seen.expire(key)
        return False

    def _read_lines(
        self, file: BinaryIO, form: Format, origin: Origin, key: str, state: FileState, end: int
    ) -> None:
        """A file of lines is read as it grows, from where the last pass ended."""
        start = resume(file, state.position)
        if start.offset >= end:
            return
        # After an edit or a crash, some of the lines have been published before.
        appended = start == state.position and not state.reading
        state.reading = True
        self._outlet.seen.save_state(key, state)
        items = read_format(
            form, start.chunks(file, end), origin._replace(first_line=start.line), self._options
        )
        self._publish(key, form, items, appended=appended)
        if not self._stop.is_set():
            state.position, state.reading = start.moved_to(file, end), False
            self._outlet.seen.save_state(key, state)

    def _publish(self, key: str, form: Format, items: Iterator[Item], *, appended: bool) -> None:
        while not self._stop.is_set():
            batch: list[Item] = []
            try:
                batch.extend(islice(items, BATCH))
            finally:  # What was read before a fault in the file is published too.
                news = self._outlet.seen.news(key, form, batch, appended=appended)
                if form == "feed" and self._options.fetch_articles:
                    from stream_edl.ingest.network.reading import fetch_articles

                    news = news._replace(items=fetch_articles(news.items, self._options))
                self._outlet.publish_news(news)
            if not batch:
                return


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Where it cannot tell us, stillness has to do."""
    if sys.platform != "linux":
        return False
    try:
        with path.open("rb", buffering=0) as file:
            # A writer that comes during the lease makes the kernel signal us. SIGIO would be fatal.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
