"""How well a candidate suits the document's subject, the words beside the name, and the other entities."""

import math
from typing import Any

import numpy as np

from stream_edl.compiled import lanes
from stream_edl.compiled.kernels import inner
from stream_edl.linking.features.group import Group, Scene, numbered
from stream_edl.linking.network import Floats
from stream_edl.linking.vectors import (
    ENTITY_BAG,
    REACH,
    SCALE,
    WIDTH,
    Indices,
    entity_bag,
    place_bag,
    text_row,
)

MEANINGS = {
    "suits_subject": "entities like it turn up in texts like this",
    "suits_place": "entities like it turn up between such words",
    "suits_company": "it is like the other names' candidates",
}
F = numbered(MEANINGS)

FEW_WORDS = 5
"""A text's vector is the sum of its words' over their number plus this."""


@inner
def _bounded(log_odds: float) -> float:
    """News strays from its subject more than Wikipedia does, so no misfit may rule an entity out."""
    return log_odds / (2 + abs(log_odds))


@inner
def _entity_bags(scene: Scene) -> tuple[Indices, Floats, Indices]:
    """Every candidate's bag, end to end, and their bounds. Its rows are then on their way into the cache."""
    table, row_of = scene.vectors
    room = ENTITY_BAG * len(scene.belief)
    rows, weights = np.empty(room, np.int32), np.empty(room, np.float32)
    ends = np.zeros(len(scene.belief) + 1, np.int32)
    for c in range(len(scene.belief)):
        used = ends[c]
        ends[c + 1] = used + entity_bag(
            scene.profiles, scene.profile_at[c] + 0, row_of, rows[used:], weights[used:]
        )
    for row in rows[: ends[-1]]:
        lanes.prefetch(table, row)
    return rows, weights, ends


@inner
def _subject(scene: Scene) -> Any:
    """The vector of the words outside names."""
    table, row_of = scene.vectors
    rows = np.empty(len(scene.term), np.int32)
    for token, term in enumerate(scene.term):
        rows[token] = text_row(row_of, term + 0)
        lanes.prefetch(table, rows[token])
    for mention in range(len(scene.spans)):
        for token in range(scene.spans[mention, 0], scene.spans[mention, 1]):
            rows[token] = 0
    subject, words = lanes.zeros(WIDTH), FEW_WORDS
    for row in rows:
        subject += lanes.load(table, row, WIDTH) * (row != 0)
        words += row != 0
    return subject * (1 / (SCALE * words))


@inner
def _affinity(scene: Scene, out: Floats) -> None:
    table = scene.vectors.table
    spans, bounds, names = scene.spans, scene.pool.bounds, len(scene.names.lead)
    rows, weights, ends = _entity_bags(scene)
    subject, beside = _subject(scene), np.empty(2 * REACH, np.int32)
    places, mentions = np.zeros((names, WIDTH), np.float32), np.zeros(names, np.int64)
    for mention, name in enumerate(scene.names.name_of):
        place_bag(scene.tokens, spans[mention, 0] + 0, spans[mention, 1] + 0, beside)
        place = lanes.load(places, name, WIDTH)
        for row in beside:
            place += lanes.load(table, row, WIDTH) * (1 / SCALE)
        lanes.store(places, name, place)
        mentions[name] += 1
    entities, believed = (
        np.empty((len(scene.belief), WIDTH), np.float32),
        np.empty((names, WIDTH), np.float32),
    )
    company = lanes.zeros(WIDTH)
    for name in range(names):
        own = lanes.zeros(WIDTH)
        for c in range(bounds[name], bounds[name + 1]):
            entity = lanes.zeros(WIDTH)
            for index in range(ends[c], ends[c + 1]):
                entity += lanes.load(table, rows[index], WIDTH) * (weights[index] / SCALE)
            out[F.suits_subject, c] = _bounded(lanes.total(entity * subject))
            in_place = lanes.total(entity * lanes.load(places, name, WIDTH))
            out[F.suits_place, c] = _bounded(in_place / mentions[name])
            entity *= 1 / math.sqrt(lanes.total(entity * entity) + 1)
            lanes.store(entities, c, entity)
            own += entity * scene.belief[c]
        lanes.store(believed, name, own)
        company += own
    for name in range(names):
        others = company - lanes.load(believed, name, WIDTH)
        for c in range(bounds[name], bounds[name + 1]):
            out[F.suits_company, c] = 2 * lanes.total(lanes.load(entities, c, WIDTH) * others) / (names + 1)


AFFINITY = Group(MEANINGS, _affinity)
