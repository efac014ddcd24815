"""What turns features into a score: a linear combination, plus one layer of rectified units if it has any."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_edl.compiled import kernel

Floats = NDArray[np.float32]


class Network(NamedTuple):
    """rows: [inputs], the features that it reads. `typical` holds their means in training.

    weights: [1 + units, inputs] and biases: [1 + units]; the first row is the linear part.
    outputs: [1 + units], what each adds to the score.
    """

    rows: NDArray[np.int32]
    typical: Floats
    weights: Floats
    biases: Floats
    outputs: Floats


@kernel
def score(network: Network, features: Floats) -> Floats:
    """features: [all features, candidates]. Returns [candidates]."""
    rows, weights = network.rows, network.weights
    scores, unit = np.zeros(features.shape[1], np.float32), np.empty(features.shape[1], np.float32)
    whole = len(rows) - len(rows) % 4
    for index in range(len(weights)):
        for c in range(len(unit)):
            unit[c] = network.biases[index]
        for at in range(0, whole, 4):  # Four inputs a sweep, so that memory is not the limit.
            x0, x1 = features[rows[at]], features[rows[at + 1]]
            x2, x3 = features[rows[at + 2]], features[rows[at + 3]]
            w0, w1 = weights[index, at], weights[index, at + 1]
            w2, w3 = weights[index, at + 2], weights[index, at + 3]
            for c in range(len(unit)):
                unit[c] += (w0 * x0[c] + w1 * x1[c]) + (w2 * x2[c] + w3 * x3[c])
        for at in range(whole, len(rows)):
            x0, w0 = features[rows[at]], weights[index, at]
            for c in range(len(unit)):
                unit[c] += w0 * x0[c]
        floor, output = np.float32(0 if index else -np.inf), network.outputs[index]
        for c in range(len(unit)):
            scores[c] += output * max(unit[c], floor)
    return scores


def contributions(network: Network, features: Floats) -> Floats:
    """Share each score's distance from a typical candidate's among the inputs. Returns [inputs, candidates].

    These are integrated gradients, which for one rectified layer have a closed form.
    """
    change = features[network.rows] - network.typical[:, None]
    before = (network.weights @ network.typical + network.biases)[:, None]
    moved = network.weights @ change
    active = np.divide(
        np.maximum(before + moved, 0) - np.maximum(before, 0),
        moved,
        out=np.zeros_like(moved),
        where=moved != 0,
    )
    active[0] = 1
    shares: Floats = network.weights.T @ (network.outputs[:, None] * active) * change
    return shares
