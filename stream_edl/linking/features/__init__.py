"""Every feature, declared once. Training, ranking and `explain` all read this list."""

from collections.abc import Collection
from itertools import accumulate, pairwise

from stream_edl.linking.features.affinity import AFFINITY
from stream_edl.linking.features.agreement import AGREEMENT
from stream_edl.linking.features.context import CONTEXT
from stream_edl.linking.features.document_model import DOCUMENT_MODEL
from stream_edl.linking.features.geography import GEOGRAPHY
from stream_edl.linking.features.group import Group
from stream_edl.linking.features.priors import PRIORS

GROUPS = (PRIORS, AGREEMENT, CONTEXT, DOCUMENT_MODEL, GEOGRAPHY, AFFINITY)
MEANINGS = {feature: meaning for group in GROUPS for feature, meaning in group.meanings.items()}
MEANINGS["cnn"] = "how close the CNN puts it to the words around the name"  # From linking/cnn.py.
ROW = {feature: row for row, feature in enumerate(MEANINGS)}
"""Each feature's row in a [features, candidates] array."""


def groups_with(rows: Collection[int]) -> list[tuple[Group, slice]]:
    """The groups that compute these rows, each with all of its own."""
    bounds = pairwise(accumulate((len(group.meanings) for group in GROUPS), initial=0))
    return [
        (group, slice(first, stop))
        for group, (first, stop) in zip(GROUPS, bounds, strict=True)
        if any(first <= row < stop for row in rows)
    ]
