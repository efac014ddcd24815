"""Reading a bzip2 file from the middle, so that all cores can share it and no index is needed.

A bzip2 stream is a row of independent blocks and an end mark. Each starts with a 48-bit number, at any
bit of a byte. Decoders read only whole streams, so each block is wrapped as a stream of its own.
Unpacking is most of a build's work with the `bz2` module, and `indexed_bzip2` is several times as fast.
"""

import io
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

import indexed_bzip2

BLOCK, END = 0x314159265359, 0x177245385090
MARK_BITS, CHECKSUM_BITS = 48, 32
HEADER = b"BZh9"
WINDOW = 1 << 19
LONGEST_BLOCK_BITS = 8 * 4_000_000

_MIDDLES = [(mark, bit, (mark << (8 - bit)).to_bytes(7)[1:6]) for mark in (BLOCK, END) for bit in range(8)]
"""For a mark that starts at each bit of a byte, the five whole bytes that follow that byte."""


def check_end(file: BinaryIO, size: int) -> None:
    """Raise ValueError unless the file ends where a stream does."""
    ends = (bit + MARK_BITS + CHECKSUM_BITS for bit, mark in _marks(file, max(0, size - 11)) if mark == END)
    if not any(end <= 8 * size for end in ends):
        raise ValueError("it is cut off inside a compressed stream")


def blocks(file: BinaryIO, start: int) -> Iterator[tuple[int, bytes]]:
    """The offset and the content of each block that begins at or after the byte `start`.

    About one English dump in a thousand has a mark's bits inside a block, by chance. So a block may end at
    the second mark after it, and the first mark after `start` may be no block. If that one is a damaged
    block, the reader of the bytes before `start` says so, as it reads on to finish its last record.
    """
    marks = _marks(file, start)
    ahead = list(islice(marks, 3))
    in_step, due = start == 0, 8 * len(HEADER)
    while ahead:
        (first, mark), passed = ahead[0], 1
        if in_step and first > due:
            raise ValueError(f"its compressed data is damaged near byte {due // 8:,}")
        if mark == END:
            due = first + MARK_BITS + CHECKSUM_BITS + 7 + 8 * len(HEADER)
        else:
            for count, (end, _) in enumerate(ahead[1:], 1):
                if (content := _unpacked(file, first, end)) is not None:
                    yield first // 8, content
                    in_step, due, passed = True, end, count
                    break
            else:
                if in_step:
                    raise ValueError(f"its compressed data is damaged after byte {first // 8:,}")
        ahead = [*ahead[passed:], *islice(marks, passed)]


def _marks(file: BinaryIO, start: int) -> Iterator[tuple[int, int]]:
    """The place in bits, and the value, of each mark from the byte `start` on."""
    while True:
        file.seek(start)
        window = file.read(WINDOW + 6)
        if not window:
            return
        found = []
        for mark, bit, middle in _MIDDLES:
            at = 0
            while (at := window.find(middle, at + 1, WINDOW + 5)) > 0:
                bits = int.from_bytes(window[at - 1 : at + 6]) >> (8 - bit) & (1 << MARK_BITS) - 1
                if bits == mark:
                    found.append((8 * (start + at - 1) + bit, mark))
        yield from sorted(found)
        start += WINDOW


def _unpacked(file: BinaryIO, first: int, end: int) -> bytes | None:
    """The content of the block between two places in bits, or None if they do not hold one."""
    length = end - first
    if not MARK_BITS + CHECKSUM_BITS < length < LONGEST_BLOCK_BITS:
        return None
    file.seek(first // 8)
    bits = int.from_bytes(file.read((end + 7) // 8 - first // 8)) >> (-end % 8) & (1 << length) - 1
    checksum = bits >> (length - MARK_BITS - CHECKSUM_BITS) & (1 << CHECKSUM_BITS) - 1
    stream = (bits << MARK_BITS | END) << CHECKSUM_BITS | checksum
    packed = io.BytesIO(HEADER + (stream << (-length % 8)).to_bytes((length + 7) // 8 + 10))
    try:
        with indexed_bzip2.open(packed, parallelization=1) as unpacked:
            return bytes(unpacked.read())
    except (RuntimeError, ValueError):
        return None
