"""Candidate ranking (ZJU 2.2, MSR 2.1). Each pass weighs the candidates that the last one left."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_edl.compiled.kernels import inner, kernel
from stream_edl.kb.layout import CANDIDATE, PINNED, SURNAME, TEAM, USER
from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.candidates import Pool
from stream_edl.linking.features import ROW, compute, groups_with
from stream_edl.linking.features.group import Scene
from stream_edl.linking.lookup import Lookup
from stream_edl.linking.network import Floats, Network, score
from stream_edl.linking.vectors import Vectors
from stream_edl.mentions.composite import FORM, Form, Rows

HOPELESS = 0.004
"""A candidate less probable than this is dropped before the next pass."""

_USERS_LEAD, _PINNED_LEAD = 4.0, 12.0  # In log odds over every rival, and over NIL.


class Ranking(NamedTuple):
    """features: [features, candidates]. `scene.belief` holds the probabilities that `scores` give."""

    scene: Scene
    features: Floats
    scores: Floats


def set_scene(lookup: Lookup, kb: KnowledgeBase, vectors: Vectors) -> Ranking:
    """The ranking before any pass, by commonness alone."""
    reading, names, pool = lookup.reading, lookup.names, lookup.pool
    term, idf = kb.terms(reading.tokens.word)
    rows, belief = _by_commonness(pool)
    profile_at, profiles = kb.profiles(rows)
    scale = float(kb.popularity_scale)
    scene = Scene(
        reading.tokens, reading.spans, term, idf, names, pool, profile_at, profiles, belief, scale, vectors
    )
    return Ranking(scene, np.zeros((len(ROW), len(rows)), np.float32), belief)


class Ranker:
    """Computes each group of features once, for the first pass that needs it, and the rows in `also`."""

    def __init__(self, passes: Sequence[Network], also: Sequence[int] = ()) -> None:
        self.passes = list(passes)
        self._groups, earlier = [], 0
        for network in passes:
            self._groups.append(groups_with([*network.rows, *also]) & ~earlier)
            earlier |= self._groups[-1]

    def rank(self, ranking: Ranking) -> list[Ranking]:
        """The ranking after each pass."""
        rankings = []
        for index, network in enumerate(self.passes):
            if index:
                ranking = narrow(ranking)
            compute(self._groups[index], ranking.scene, ranking.features)
            ranking = rescore(ranking, score(network, ranking.features))
            rankings.append(ranking)
        return rankings


def rescore(ranking: Ranking, scores: Floats) -> Ranking:
    """The ranking under new scores. It takes over `ranking`'s array of beliefs."""
    scene = ranking.scene
    _believe(scene.pool, scene.names.forms, scores, scene.belief)
    return Ranking(scene, ranking.features, scores)


def narrow(ranking: Ranking) -> Ranking:
    """Drop the hopeless candidates. A place's teams stay or go together: which sport it is shows later."""
    scene = ranking.scene
    pool, profile_at, belief, features = _narrow(scene.pool, scene.profile_at, scene.belief, ranking.features)
    return Ranking(scene._replace(pool=Pool(*pool), profile_at=profile_at, belief=belief), features, belief)


@kernel
def _by_commonness(pool: Pool) -> tuple[NDArray[np.uint32], Floats]:
    """Each candidate's row, and its commonness scaled so that every name weighs the same."""
    rows, belief = np.empty(len(pool.records), np.uint32), np.empty(len(pool.records), np.float32)
    for name in range(len(pool.bounds) - 1):
        total = 1e-9
        for c in range(pool.bounds[name], pool.bounds[name + 1]):
            total += pool.commonness[c]
        for c in range(pool.bounds[name], pool.bounds[name + 1]):
            rows[c], belief[c] = pool.records[c]["row"], pool.commonness[c] / total
    return rows, belief


@kernel
def _believe(pool: Pool, forms: Rows, scores: Floats, belief: Floats) -> None:
    """A softmax over each name's candidates and NIL, which scores 0.

    What the user has said of a name comes first: those candidates' scores are raised, all alike.
    """
    for name in range(len(pool.bounds) - 1):
        first, stop = pool.bounds[name], pool.bounds[name + 1]
        top, top_users, lead = 0.0, -math.inf, 0.0
        for c in range(first, stop):
            belief[c] = _lead(pool.records[c]["flags"], forms[pool.form[c], FORM])
            if belief[c]:
                top_users, lead = max(top_users, scores[c]), max(lead, belief[c])
            else:
                top = max(top, scores[c])
        raised = max(top + lead - top_users, 0.0) if lead else 0.0
        top = max(top, top_users + raised)
        total = math.exp(-top)
        for c in range(first, stop):
            scores[c] += raised if belief[c] == lead else 0.0
            belief[c] = math.exp(scores[c] - top)
            total += belief[c]
        for c in range(first, stop):
            belief[c] /= total


@inner
def _lead(flags: int, form: int) -> float:
    if form == Form.SHORTER or form == Form.SINGULAR:
        return 0.0
    if flags & PINNED:
        return _PINNED_LEAD if form == Form.FOUND or form >= Form.POSSESSIVE else 0.0
    return _USERS_LEAD if flags & USER and not flags & SURNAME else 0.0


@kernel
def _narrow(
    pool: Pool, profile_at: Rows, belief: Floats, features: Floats
) -> tuple[tuple[Rows, NDArray[Any], Rows, Floats], Rows, Floats, Floats]:
    kept, bounds = np.empty(len(belief), np.int32), np.zeros(len(pool.bounds), np.int32)
    count = 0
    for name in range(len(bounds) - 1):
        teams = 0.0
        for c in range(pool.bounds[name], pool.bounds[name + 1]):
            teams += belief[c] if pool.records[c]["flags"] & TEAM else 0.0
        for c in range(pool.bounds[name], pool.bounds[name + 1]):
            kept[count] = c
            count += belief[c] > HOPELESS or (teams > 3 * HOPELESS and pool.records[c]["flags"] & TEAM != 0)
        bounds[name + 1] = count
    records, form, at = np.empty(count, CANDIDATE), np.empty(count, np.int32), np.empty(count, np.int32)
    commonness, believed = np.empty(count, np.float32), np.empty(count, np.float32)
    narrowed = np.empty((len(features), count), np.float32)
    for c in range(count):
        old = kept[c]
        records[c], form[c], commonness[c] = pool.records[old], pool.form[old], pool.commonness[old]
        at[c], believed[c] = profile_at[old], belief[old]
    for row in range(len(features)):
        for c in range(count):
            narrowed[row, c] = features[row, kept[c]]
    return (bounds, records, form, commonness), at, believed, narrowed
