"""What each character is, and what it folds to.

A character's entry packs its class into the low byte, and above that up to three folded code points.
"""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from stream_edl.compiled.kernels import kernel

Codes = NDArray[np.uint32]

# Classes. Those from SMALL up make words.
SPACE, BREAK, INVISIBLE, MARK, SYMBOL, SMALL, CAPITAL, CASELESS, NUMERAL = range(9)
CLASS_MASK = 0xFF
CLASS_BITS = 8
FOLD_BITS = 18
FOLD_MASK = (1 << FOLD_BITS) - 1

# The table skips the ideographs and Hangul, since it is compiled into every kernel that reads it.
_GAP_START, _GAP_END = 0x3100, 0xF900

_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_SAME_SYMBOLS = {"'": "‘’‚‛′`´ʼʻʹʽ‹›", '"': "“”„‟″«»", "-": "‐‑‒–—―−", ".": "…"}
_SYMBOLS = {odd: plain for plain, odds in _SAME_SYMBOLS.items() for odd in odds}
# Letters that Unicode does not decompose, as English news spells them.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def _describe(char: str) -> tuple[int, str]:
    category = unicodedata.category(char)
    if char in _SYMBOLS:
        return SYMBOL, _SYMBOLS[char]
    if char.isspace():
        return BREAK if char in _LINE_BREAKS else SPACE, " "
    if category[0] in "CM":
        return MARK if category[0] == "M" else INVISIBLE, ""
    if category[0] != "L" and category not in ("Nd", "Nl"):
        return SYMBOL, unicodedata.normalize("NFKD" if char >= "\ufe50" else "NFD", char)[0].strip() or char
    parts = unicodedata.normalize("NFKD", char).casefold().translate(_LETTERS)
    folded = "".join(part for part in parts if part.isalnum() and part not in _SYMBOLS)
    if category == "Nd":
        return NUMERAL, folded
    return CAPITAL if char.istitle() else SMALL if char.islower() else CASELESS, folded


def _entry(code: int) -> int:
    entry, folded = _describe(chr(code))
    for place, char in enumerate(folded[:3]):
        entry |= ord(char) << (CLASS_BITS + place * FOLD_BITS)
    return entry


_TABLE = np.array([_entry(code) for code in (*range(_GAP_START), *range(_GAP_END, 0x10000))], np.int64)


@kernel
def character(code: int) -> int:
    """The entry of any code point."""
    point = np.int64(code)
    if point < _GAP_START:
        return int(_TABLE[point])
    if _GAP_END <= point < 0x10000:
        return int(_TABLE[point - _GAP_END + _GAP_START])
    if 0xAC00 <= point < 0xD7A4:  # A Hangul syllable folds to its letters, as when it is decomposed.
        syllable = point - 0xAC00
        last = 0x11A7 + syllable % 28 if syllable % 28 else 0
        letters = (last << FOLD_BITS | 0x1161 + syllable % 588 // 28) << FOLD_BITS | 0x1100 + syllable // 588
        return int(letters << CLASS_BITS | CASELESS)
    if point > FOLD_MASK:  # Tags, variation selectors and private use.
        return INVISIBLE
    is_symbol = 0xD800 <= point < _GAP_END or 0x1D000 <= point < 0x1D400 or 0x1F000 <= point < 0x20000
    return int(point << CLASS_BITS | (SYMBOL if is_symbol else CASELESS))


def code_points(text: str) -> Codes:
    """The text as a read-only array, in which offsets are those of the string."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
