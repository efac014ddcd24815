"""Which of a name's candidates a lesson's links make right."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from stream_edl.kb import layout
from stream_edl.linking.candidates import FAMOUS
from stream_edl.linking.decision import NIL
from stream_edl.linking.features.group import Scene
from stream_edl.linking.lookup import Lookup
from stream_edl.mentions.composite import Form
from stream_edl.text.kinds import Kind
from stream_edl.training.ranker.lessons import Lesson, Link

_UNLINKED_COUNTRY_WEIGHT, _HIDDEN_WEIGHT = 0.5, 0.1
_NAMED = layout.TITLE | layout.BARE_TITLE | layout.REDIRECT | layout.ALIAS | layout.DEMONYM | layout.TEAM


class Answer(NamedTuple):
    """What is right for one name: any of the candidates in `right`, or NIL if `nil`.

    `in_kb` says that the KB has the entity, be it among the candidates or not.
    """

    name: int
    right: list[bool]
    nil: bool
    in_kb: bool
    weight: float


class _Candidate(NamedTuple):
    row: int
    flags: int
    kind: int
    traits: int
    form: int
    start: int
    end: int


def right_answers(lesson: Lesson, lookup: Lookup, scene: Scene, missing: set[int]) -> Iterator[Answer]:
    """A name has the label of its lead mention or, in users' lessons, else that of its first labelled one."""
    reading, names = lookup.reading, scene.names
    links = sorted(Link(start + reading.body, end + reading.body, row) for start, end, row in lesson.links)
    ends, linked = [link.end for link in links], {link.row for link in links}
    offsets, name_of = reading.offsets.tolist(), names.name_of.tolist()
    labelled: dict[int, tuple[int, Link]] = {}
    for mention in (*names.lead.tolist(), *(() if lesson.edited else range(len(offsets)))):
        at = bisect_right(ends, offsets[mention][0])
        if at < len(links) and links[at].start < offsets[mention][1]:
            labelled.setdefault(name_of[mention], (mention, links[at]))
    for name, own in enumerate(_candidates(scene)):
        if name not in labelled:
            if lesson.edited and any(right := _unlinked_country(own, linked)):
                yield Answer(name, right, False, True, lesson.weight * _UNLINKED_COUNTRY_WEIGHT)
            continue
        mention, link = labelled[name]
        start, end = offsets[mention]
        in_kb, weight = link.row != NIL and link.row not in missing, lesson.weight
        exact = [(c.start, c.end, c.row) == link for c in own]
        if link.start == start and (link.end == end or reading.whole.startswith(",", end)):
            right = [c.row == link.row and c.form < Form.POSSESSIVE for c in own]
            if lesson.edited and scene.spans[mention, 2] != Kind.PER and _is_hidden(link.row, own):
                weight *= _HIDDEN_WEIGHT
            yield Answer(name, right, not any(right), in_kb, weight)
        elif any(exact) and lesson.edited and not _is_name(own[exact.index(True)]):
            yield Answer(name, [c.form < Form.POSSESSIVE for c in own], True, in_kb, weight)
        elif any(exact):
            yield Answer(name, exact, False, in_kb, weight)


def _candidates(scene: Scene) -> Iterator[list[_Candidate]]:
    """Each name's."""
    records, at = scene.pool.records, scene.profile_at[: len(scene.belief)]
    columns = (
        records["row"],
        records["flags"],
        scene.profiles[at + layout.KIND],
        scene.profiles[at + layout.TRAITS],
    )
    every = list(
        map(
            _Candidate, *(column.tolist() for column in (*columns, *scene.names.forms[scene.pool.form].T[1:]))
        )
    )
    return (every[first:stop] for first, stop in pairwise(scene.pool.bounds.tolist()))


def _unlinked_country(own: list[_Candidate], linked: set[int]) -> list[bool]:
    """Editors are told not to link countries, so the links that they do make are the exceptions."""
    if any(c.traits & layout.IS_TEAM and c.row in linked for c in own):
        return []
    countries = [
        c.row
        for c in own
        if c.traits & layout.IS_COUNTRY and c.flags & (layout.TITLE | layout.DEMONYM) and c.form == Form.FOUND
    ]
    return [c.row == min(countries) for c in own] if countries else []


def _is_hidden(row: int, own: list[_Candidate]) -> bool:
    """Editors hide other pages behind the names of famous places: "Belgium" for its invasion."""
    named = [c for c in own if c.flags & _NAMED]
    is_famous = any(c.kind == Kind.GPE and c.row < FAMOUS for c in named)
    return is_famous and row != NIL and all(c.row != row for c in named)


def _is_name(candidate: _Candidate) -> bool:
    """Editors link "French President" as a whole, but the name in it is "French"."""
    is_named = Kind.PER <= candidate.kind <= Kind.FAC and not candidate.traits & layout.IS_CONCEPT
    return candidate.form != Form.LONGER or is_named
