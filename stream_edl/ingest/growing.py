"""How far a file of lines has been read, and whether it has only grown since."""

import codecs
import os
import zlib
from typing import BinaryIO, NamedTuple

from stream_edl.ingest.streams import CHUNK, Chunks

_SAMPLE = 1 << 20


class Position(NamedTuple):
    """`check` sums up the bytes before `offset`, where line number `line` starts."""

    offset: int = 0
    line: int = 1
    check: int = 0

    def chunks(self, file: BinaryIO, end: int) -> Chunks:
        for offset in range(self.offset, end, CHUNK):
            chunk = os.pread(file.fileno(), min(CHUNK, end - offset), offset)
            yield chunk if offset else chunk.removeprefix(codecs.BOM_UTF8)

    def moved_to(self, file: BinaryIO, end: int) -> "Position":
        breaks = sum(chunk.count(b"\n") for chunk in self.chunks(file, end))
        return Position(end, self.line + breaks, _check(file, end))


def resume(file: BinaryIO, position: Position) -> Position:
    """The same position if the file has only grown, else its beginning."""
    size = os.fstat(file.fileno()).st_size
    # The check only samples a long file, so a change that adds nothing is taken for an edit.
    grown = size > position.offset or size <= 2 * _SAMPLE
    return position if grown and _check(file, position.offset) == position.check else Position()


def complete_lines(file: BinaryIO, size: int) -> int:
    """Where the last line that has its ending ends."""
    for end in range(size, 0, -CHUNK):
        start = max(0, end - CHUNK)
        if (found := os.pread(file.fileno(), end - start, start).rfind(b"\n")) >= 0:
            return start + found + 1
    return 0


def _check(file: BinaryIO, offset: int) -> int:
    length = min(offset, _SAMPLE)
    return zlib.crc32(os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, offset - length))
