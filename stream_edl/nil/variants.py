"""Which names can be one entity's, and the block that they share.

Types are often wrong, so none of this depends on them. Stored states depend on the blocks.
"""

import re
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from stream_edl.events.topics import digest
from stream_edl.mentions.coreference import HONORIFICS, LEGAL_FORMS
from stream_edl.nil.routing import block_named
from stream_edl.paths import PACKAGE_DATA
from stream_edl.text.names import fold

COMMON_ENDINGS = PACKAGE_DATA / "clusters-endings.txt"

_LEGAL_FORMS = {*LEGAL_FORMS.replace(".", "").split(), "and"}
_HONORIFICS = set(HONORIFICS.split())
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_MINOR = {"of", "and", "for", "the", "on", "in", "de"}
_CLUB_MARKS = {"fc", "afc", "cf", "sc", "fk"}
# What a firm or a club drops from the end of its name in daily use.
_TRADES = _CLUB_MARKS | set(
    """group holdings holding international industries technologies technology systems enterprises partners
    motor motors airlines airways pharmaceuticals therapeutics labs laboratories communications financial
    capital energy resources software electronics entertainment media networks solutions services ventures
    football club united city town county rovers wanderers athletic""".split()
)
# A long name with one of these is known by its initials.
_INSTITUTIONS = set(
    """administration agency alliance army association authority board bureau center centre commission
    committee confederation conference congress council department exchange federation force front fund
    institute league movement office organization party service society union university""".split()
)
_NICKNAMES = {
    nickname: formal
    for formal, *nicknames in map(
        str.split,
        """abigail abby,alexander alex,andrew andy drew,anthony tony,barbara barb,benjamin ben,bernard bernie,
        catherine cathy,charles charlie chuck,christopher chris,daniel dan danny,david dave,deborah debbie,
        donald don,douglas doug,edward ed eddie ted,elizabeth liz beth betty,francis frank,frederick fred,
        geoffrey geoff,gerald gerry,gregory greg,jacob jake,james jim jimmy,jeffrey jeff,jennifer jen jenny,
        john johnny,jonathan jon,joseph joe joey,joshua josh,katherine kate kathy katie,kenneth ken kenny,
        lawrence larry,margaret maggie meg peggy,matthew matt,michael mike mick,nicholas nick,patricia trish,
        patrick pat,peter pete,philip phil phillip,raymond ray,rebecca becky,richard dick rich rick ricky,
        robert bob bobby rob robbie,ronald ron ronnie,samuel sam,stephen steve steven,susan sue,
        thomas tom tommy,timothy tim,victoria vicky,william bill billy will,zachary zach,
        mohammed mohamed muhammad mohammad""".split(","),
    )
    for nickname in nicknames
}

_WORD = re.compile(r"[\w+#]+")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w(?:\.|$))(?=[\w.]*$)")
_LONGEST = 100


class Relation(IntEnum):
    """How two names of one block differ. A bare surname is a `PART`."""

    EQUAL = 0
    VARIANT = 1
    INITIALS = 2
    PART = 3
    ACRONYM = 4


class Name(NamedTuple):
    """`key` is the name's plain words. Names with two different `given` names are never related."""

    key: str
    given: str
    block: str
    common: bool = False


@cache
def _common_endings() -> frozenset[str]:
    return frozenset(COMMON_ENDINGS.read_text(encoding="utf-8").split())


def words_of(name: str) -> list[str]:
    """The folded words of a name, with no honorific, legal form or punctuation."""
    plain = fold(name).replace("&", " and ").replace("'", "").replace("isation", "ization")
    if "." in plain:  # "U.N." and "S.A." are words, but the initials before a surname are not.
        plain = _DOTTED.sub("", plain)
    words = _WORD.findall(plain) or [plain]
    while len(words) > 1 and words[0] in _HONORIFICS:
        del words[0]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return words


def core_of(words: list[str]) -> list[str]:
    """The words that every variant keeps."""
    end = len(words)
    while end > 1 and (words[end - 1] in _TRADES or words[end - 1] in _GENERATIONS):
        end -= 1
    return words[end > 1 and words[0] in _CLUB_MARKS : end]


def parse(name: str) -> Name:
    return _parse(name if len(name) <= _LONGEST else f"{name[: _LONGEST // 2]} {digest(name)}")


@lru_cache(1 << 15)
def _parse(name: str) -> Name:
    """The block is the last word's. A common one is divided by the first initial, to keep blocks small."""
    words = words_of(name)
    core = core_of(words)
    given, blocking = _NICKNAMES.get(core[0], core[0]), core[-1]
    common = blocking in _common_endings()
    if len(core) > 2 and not _INSTITUTIONS.isdisjoint(core) and len(initials := _initials(core)) > 2:
        blocking = initials
    elif len(core) > 1 and common:
        blocking = f"{given[0]} {blocking}"
    given = given if len(core) > 1 and len(given) > 1 else ""
    return Name(" ".join(words), given, block_named(blocking), common)


def exactly(nil_key: str) -> Name:
    """A name that is related to itself alone."""
    key = digest(nil_key)
    return Name(key, key, block_named(key))


def relation(name: str, other: str) -> Relation | None:
    """How the names with these keys differ, or None if they cannot be one entity's."""
    if name == other:
        return Relation.EQUAL
    short, long = sorted((name.split(" "), other.split(" ")), key=len)
    if len(short) == 1:
        if len(long) > 1 and short[0] == core_of(long)[-1]:
            return Relation.PART
        return Relation.ACRONYM if len(long) > 2 and short[0] == _initials(core_of(long)) else None
    short_core, long_core = core_of(short), core_of(long)
    endings = [set(short) - set(short_core) - _CLUB_MARKS, set(long) - set(long_core) - _CLUB_MARKS]
    if not (endings[0] <= endings[1] or endings[1] <= endings[0]):
        return None  # City is not United, nor Jr Sr.
    if short_core == long_core:
        return Relation.VARIANT
    short, long = sorted((short_core, long_core), key=len)
    if len(short) == 1 or short[-1] != long[-1] or not _alike(short[0], long[0]):
        return None
    middle = iter(long[1:-1])
    if not all(any(_alike(word, each) for each in middle) for word in short[1:-1]):
        return None
    return Relation.INITIALS if min(len(short[0]), len(long[0])) == 1 else Relation.VARIANT


def _alike(word: str, other: str) -> bool:
    if len(word) == 1 or len(other) == 1:
        return word[0] == other[0]
    return _NICKNAMES.get(word, word) == _NICKNAMES.get(other, other)


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word not in _MINOR)
