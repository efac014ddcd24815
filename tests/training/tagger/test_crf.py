from itertools import product

import numpy as np

from stream_edl.mentions.tagger import FIRST, LABELS, LAST, MIDDLE, ONLY, TYPES, best_spans
from stream_edl.text.shapes import CAPITALISED
from stream_edl.training.tagger.crf import ANY_LABEL, OUTSIDE, marginals


def is_reading(labels):
    opened = None
    for label in labels:
        place, kind = label - label % TYPES, label % TYPES
        if opened != (kind if place in (MIDDLE, LAST) else None):
            return False
        opened = kind if place in (FIRST, MIDDLE) else None
    return opened is None


READINGS = [labels for labels in product(range(LABELS + 1), repeat=3) if is_reading(labels)]


def test_marginals_are_those_of_all_allowed_readings():
    odds = np.random.default_rng(0).random((3, LABELS)) * 3
    masks = np.array([ANY_LABEL, ANY_LABEL & ~(1 << OUTSIDE), 3 << LAST | 1 << ONLY], np.int32)
    expected = np.zeros((3, LABELS + 1))
    for labels in READINGS:
        if all(mask >> label & 1 for mask, label in zip(masks, labels, strict=True)):
            expected[range(3), labels] += np.c_[odds, np.ones(3)][range(3), labels].prod()
    assert np.allclose(marginals(odds, masks), (expected / expected[0].sum())[:, :LABELS])


def test_viterbi_finds_the_best_reading():
    for seed in range(30):
        scores = np.random.default_rng(seed).integers(-9000, 6000, (3, LABELS), np.int32)
        best = max(READINGS, key=lambda labels: np.c_[scores, np.zeros(3)][range(3), labels].sum())
        places = [label - label % TYPES for label in best]
        tokens = np.arange(3, dtype=np.int32)
        spans = best_spans(scores, tokens, tokens, tokens + 1, np.full(3, CAPITALISED, np.uint16))
        assert spans[:, 0].tolist() == [at for at in range(3) if places[at] in (FIRST, ONLY)]
        assert spans[:, 1].tolist() == [at + 1 for at in range(3) if places[at] in (LAST, ONLY)]
