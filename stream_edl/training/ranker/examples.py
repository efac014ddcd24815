"""From lessons to examples: each labelled name's candidates, their features, and which answers are right."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_edl.events.documents import Document
from stream_edl.kb import layout
from stream_edl.linking.decision import NIL
from stream_edl.linking.features.group import Scene
from stream_edl.linking.lookup import Lookup, look_up
from stream_edl.linking.network import Floats
from stream_edl.linking.presets import Preset
from stream_edl.linking.ranker import Ranker, Ranking, set_scene
from stream_edl.linking.reading import read
from stream_edl.linking.vectors import load_vectors
from stream_edl.mentions.composite import END, FORM, START, Form
from stream_edl.mentions.detector import Detector
from stream_edl.text.kinds import Kind
from stream_edl.training.ranker.held_out import HeldOutKB
from stream_edl.training.ranker.lessons import Lesson, Link

Flags = NDArray[np.bool_]

_UNLINKED_COUNTRY_WEIGHT, _HIDDEN_WEIGHT = 0.5, 0.1
_FAMOUS = 5000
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


class Examples(NamedTuple):
    """features: [candidates, features] and right: [candidates]. The others have one value for each name."""

    features: Floats
    right: Flags
    sizes: NDArray[np.int64]
    nil: Flags
    in_kb: Flags
    weights: Floats


def study(
    lessons: Iterable[Lesson], preset: Preset, ranker: Ranker, detector: Detector, kb: HeldOutKB
) -> Iterator[tuple[Ranking, list[Answer]]]:
    """Rank each lesson as the linker would, with its own counts held out."""
    vectors, _ = load_vectors(kb)
    for seed, lesson in enumerate(lessons):
        kb.hold_out(lesson, seed)
        lookup = look_up(read(Document(id="", text=lesson.text), detector, None), preset, kb)
        ranking = ranker.rank(set_scene(lookup, kb, vectors))
        yield ranking, list(_answers(lesson, lookup, ranking.scene, set(kb.missing.tolist())))


def collect(studied: Iterable[tuple[Ranking, list[Answer]]], rows: Sequence[int]) -> Examples:
    """The examples, with these rows of the features."""
    blocks, answers = [np.empty((0, len(rows)), np.float32)], []
    for ranking, found in studied:
        bounds = ranking.scene.pool.bounds.tolist()
        columns = [c for answer in found for c in range(bounds[answer.name], bounds[answer.name + 1])]
        blocks.append(ranking.features.T[columns][:, rows])
        answers += found
    return Examples(
        np.concatenate(blocks),
        np.array([right for answer in answers for right in answer.right], bool),
        np.array([len(answer.right) for answer in answers], np.int64),
        np.array([answer.nil for answer in answers], bool),
        np.array([answer.in_kb for answer in answers], bool),
        np.array([answer.weight for answer in answers], np.float32),
    )


def _answers(lesson: Lesson, lookup: Lookup, scene: Scene, missing: set[int]) -> Iterator[Answer]:
    body, bounds = lookup.reading.body, scene.pool.bounds.tolist()
    links = sorted(Link(start + body, end + body, row) for start, end, row in lesson.links)
    ends, rows = [link.end for link in links], scene.pool.records["row"].tolist()
    forms, flags = scene.names.forms[scene.pool.form].tolist(), scene.pool.records["flags"].tolist()
    kinds = scene.profiles[scene.profile_at[: len(rows)] + layout.KIND].tolist()
    traits = scene.profiles[scene.profile_at[: len(rows)] + layout.TRAITS].tolist()
    is_person = (scene.spans[scene.names.lead, 2] == Kind.PER).tolist()
    for name, (start, end) in enumerate(lookup.reading.offsets[scene.names.lead].tolist()):
        own = range(bounds[name], bounds[name + 1])
        at = bisect_right(ends, start)
        if at == len(links) or links[at].start >= end:
            # Editors are told not to link countries, so the links that they do make are the exceptions.
            right = [
                bool(traits[c] & layout.IS_COUNTRY and flags[c] & (layout.TITLE | layout.DEMONYM))
                and forms[c][FORM] == Form.FOUND
                for c in own
            ]
            if lesson.edited and any(right):
                right = [rows[c] == min(rows[c] for c in own if right[c - own.start]) for c in own]
                yield Answer(name, right, False, True, lesson.weight * _UNLINKED_COUNTRY_WEIGHT)
            continue
        link = links[at]
        in_kb = link.row != NIL and link.row not in missing
        exact = [c for c in own if (forms[c][START], forms[c][END]) == link[:2] and rows[c] == link.row]
        if link[:2] == (start, end) or (link.start == start and lookup.reading.whole[end] == ","):
            right = [rows[c] == link.row and forms[c][FORM] < Form.POSSESSIVE for c in own]
            # Editors hide other pages behind the names of famous places: "Belgium" for its invasion.
            is_famous = any(kinds[c] == Kind.GPE and rows[c] < _FAMOUS and flags[c] & _NAMED for c in own)
            is_named = any(flags[c] & _NAMED for c in own if right[c - own.start])
            is_hidden = (
                lesson.edited and is_famous and not is_named and link.row != NIL and not is_person[name]
            )
            yield Answer(
                name, right, not any(right), in_kb, lesson.weight * (_HIDDEN_WEIGHT if is_hidden else 1)
            )
        elif (
            exact and lesson.edited and not _is_name(forms[exact[0]][FORM], kinds[exact[0]], traits[exact[0]])
        ):
            # Editors link "French President" as a whole, but the name in it is "French".
            right = [forms[c][FORM] < Form.POSSESSIVE for c in own]
            yield Answer(name, right, True, in_kb, lesson.weight)
        elif exact:
            yield Answer(name, [c in exact for c in own], False, in_kb, lesson.weight)


def _is_name(form: int, kind: int, traits: int) -> bool:
    return form != Form.LONGER or (Kind.PER <= kind <= Kind.FAC and not traits & layout.IS_CONCEPT)
