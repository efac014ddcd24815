"""A reading's way to its candidates, as a preset lays it down. Training takes the same way."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream_edl.events.documents import NameCandidates
from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.candidates import Names, Pool, find_candidates
from stream_edl.linking.concepts import with_concepts
from stream_edl.linking.presets import Preset
from stream_edl.linking.reading import Reading, offsets_of
from stream_edl.mentions.composite import KEEP_BOUNDARIES, LONGEST_NAME, Form, Rows
from stream_edl.mentions.coreference import fullest_names
from stream_edl.text.names import Hashes, name_keys


class Lookup(NamedTuple):
    """heads: [mentions], the mention that holds each one's fullest name. ruled: those pinned or blocked."""

    reading: Reading
    heads: Rows
    ruled: list[int]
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
    heads = _heads(reading) if preset.coreference else np.arange(len(reading.spans), dtype=np.int32)
    allowed = np.full(len(heads), preset.form_bits, np.int32)
    if reading.given:
        allowed[reading.offsets[:, 0] >= reading.body] &= KEEP_BOUNDARIES
    # No other reading of a name may get around the user's pin or block.
    ruled = [at for at, key in enumerate(_keys(reading).tolist()) if key in kb.ruled] if kb.ruled else []
    if ruled:
        heads[ruled] = ruled
        allowed[ruled] &= 1 << Form.FOUND | 1 << Form.LONGER
    return Lookup(reading, heads, ruled, *find_candidates(reading, heads, allowed, kb))


def _heads(reading: Reading) -> Rows:
    """Coreference works on tokens. So a given span that is not a run of them, or no name, keeps to itself."""
    tokens, spans, offsets = reading.tokens, reading.spans, reading.offsets
    if not reading.given:
        return fullest_names(tokens, spans)
    slack = np.abs(offsets - offsets_of(tokens, spans))  # One character may be an abbreviation's period.
    is_name = (slack[:, 0] == 0) & (slack[:, 1] <= 1) & (offsets[:, 1] - offsets[:, 0] <= LONGEST_NAME)
    names = np.flatnonzero(is_name & (_keys(reading) != name_keys([""])[0]))
    heads = np.arange(len(spans), dtype=np.int32)
    heads[names] = names[fullest_names(tokens, spans[names])]
    return heads


def _keys(reading: Reading) -> Hashes:
    return name_keys([reading.whole[start:end] for start, end in reading.offsets.tolist()])
