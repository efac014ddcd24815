"""Every feature, declared once. Training, ranking and `explain` all read this list."""

from collections.abc import Iterable

from stream_edl.linking.features.agreement import AGREEMENT
from stream_edl.linking.features.context import CONTEXT
from stream_edl.linking.features.document_model import DOCUMENT_MODEL
from stream_edl.linking.features.geography import GEOGRAPHY
from stream_edl.linking.features.group import Group
from stream_edl.linking.features.priors import PRIORS

GROUPS = (PRIORS, AGREEMENT, CONTEXT, DOCUMENT_MODEL, GEOGRAPHY)
MEANINGS = {feature: meaning for group in GROUPS for feature, meaning in group.meanings.items()}
ROW = {feature: row for row, feature in enumerate(MEANINGS)}
"""Each feature's row in a [features, candidates] array."""


def groups_with(features: Iterable[str]) -> list[tuple[Group, slice]]:
    """The groups that compute these features, each with its rows."""
    wanted = set(features)
    return [
        (group, slice(first := ROW[next(iter(group.meanings))], first + len(group.meanings)))
        for group in GROUPS
        if wanted & group.meanings.keys()
    ]
