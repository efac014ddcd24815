"""How well a candidate suits the document's subject, the words beside the name, and the other entities."""

import math

import numpy as np
from numpy.typing import NDArray

from stream_edl.compiled import kernel
from stream_edl.linking.features.group import Group, Scene, numbered
from stream_edl.linking.network import Floats
from stream_edl.linking.vectors import ENTITY_BAG, REACH, SCALE, WIDTH, entity_bag, place_bag, text_row

MEANINGS = {
    "suits_subject": "entities like it turn up in texts like this",
    "suits_place": "entities like it turn up between such words",
    "suits_company": "it is like the other names' candidates",
}
F = numbered(MEANINGS)

FEW_WORDS = 5
"""A text's vector is the sum of its words' over their number plus this."""


@kernel
def _add(total: Floats, at: int, table: NDArray[np.int8], row: int, weight: float) -> None:
    factor = np.float32(weight / SCALE)
    for axis in range(table.shape[1]):  # A constant would be unrolled, and so not vectorised.
        total[at, axis] += factor * np.float32(table[row, axis])


@kernel
def _bounded(log_odds: float) -> float:
    """News strays from its subject more than Wikipedia does, so no misfit may rule an entity out."""
    return log_odds / (2 + abs(log_odds))


@kernel
def _affinity(scene: Scene, out: Floats) -> None:
    table, row_of = scene.vectors
    spans, bounds, names = scene.spans, scene.pool.bounds, len(scene.names.lead)
    rows, weights = np.empty(ENTITY_BAG, np.int32), np.empty(ENTITY_BAG, np.float32)
    subject, words, mention = np.zeros((1, WIDTH), np.float32), FEW_WORDS, 0
    for token in range(len(scene.term)):
        while mention < len(spans) and spans[mention, 1] <= token:
            mention += 1
        row = text_row(row_of, scene.term[token] + 0)
        if row and (mention == len(spans) or token < spans[mention, 0]):
            _add(subject, 0, table, row, 1.0)
            words += 1
    places, mentions = np.zeros((names, WIDTH), np.float32), np.zeros(names, np.float32)
    for mention, name in enumerate(scene.names.name_of):
        place_bag(scene.tokens, spans[mention, 0] + 0, spans[mention, 1] + 0, rows)
        for index in range(2 * REACH):
            _add(places, name + 0, table, rows[index] + 0, 1.0)
        mentions[name] += 1
    # The last row of `believed` sums those of all names.
    entities = np.zeros((len(scene.belief), WIDTH), np.float32)
    believed = np.zeros((names + 1, WIDTH), np.float32)
    for name in range(names):
        for c in range(bounds[name], bounds[name + 1]):
            for index in range(entity_bag(scene.profiles, scene.profile_at[c] + 0, row_of, rows, weights)):
                _add(entities, c, table, rows[index] + 0, weights[index] + 0.0)
            on_subject = in_place = squares = 0.0
            for axis in range(WIDTH):
                on_subject += entities[c, axis] * subject[0, axis]
                in_place += entities[c, axis] * places[name, axis]
                squares += entities[c, axis] ** 2
            out[F.suits_subject, c] = _bounded(on_subject / words)
            out[F.suits_place, c] = _bounded(in_place / mentions[name])
            shrink = np.float32(1 / math.sqrt(squares + 1))
            for axis in range(WIDTH):
                entities[c, axis] *= shrink
                believed[name, axis] += scene.belief[c] * entities[c, axis]
                believed[names, axis] += scene.belief[c] * entities[c, axis]
    for name in range(names):
        for c in range(bounds[name], bounds[name + 1]):
            alike = 0.0
            for axis in range(WIDTH):
                alike += entities[c, axis] * (believed[names, axis] - believed[name, axis])
            out[F.suits_company, c] = 2 * alike / (names + 1)


AFFINITY = Group(MEANINGS, _affinity)
