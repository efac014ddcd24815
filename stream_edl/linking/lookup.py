"""A reading's way to its candidates, as a preset lays it down. Training takes the same way."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream_edl.events.documents import NameCandidates
from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.candidates import Names, Pool, find_candidates
from stream_edl.linking.concepts import with_concepts
from stream_edl.linking.presets import Preset
from stream_edl.linking.reading import Reading
from stream_edl.mentions.composite import Rows
from stream_edl.mentions.coreference import fullest_names


class Lookup(NamedTuple):
    """heads: [mentions], the mention that holds each one's fullest name."""

    reading: Reading
    heads: Rows
    names: Names
    pool: Pool

    def as_events(self, kb: KnowledgeBase) -> list[NameCandidates]:
        """Each name as written, with its candidates by id."""
        ids, bounds = kb.ids(self.pool.records["row"].copy()), self.pool.bounds.tolist()
        commonness, whole = self.pool.commonness.astype(float).round(3).tolist(), self.reading.whole
        places = self.reading.offsets[self.names.lead].tolist()
        return [
            NameCandidates(whole[start:end], ids[first:stop], commonness[first:stop])
            for (start, end), (first, stop) in zip(places, pairwise(bounds), strict=True)
        ]


def look_up(reading: Reading, preset: Preset, kb: KnowledgeBase) -> Lookup:
    if preset.concepts:
        reading = with_concepts(reading, kb)
    if preset.coreference:
        heads = fullest_names(reading.tokens, reading.spans)
    else:
        heads = np.arange(len(reading.spans), dtype=np.int32)
    return Lookup(reading, heads, *find_candidates(reading, heads, preset.form_bits, kb))
