"""Putting the knowledge base's overlay back where it stood for each document."""

from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from stream_edl.errors import BadInputError
from stream_edl.events.codec import decode
from stream_edl.events.documents import Origin, Versions
from stream_edl.events.topics import Topic
from stream_edl.runtime.local.state import State
from stream_edl.runtime.log import Log, Stored

if TYPE_CHECKING:
    from stream_edl.kb.store import KnowledgeBase

Updates = Literal["original", "all", "none"]

CLOCK_SKEW_MS = 3_600_000


class _Provenance(Struct, gc=False):
    """The little of a result that is needed here."""

    versions: Versions
    origin: Origin | None = None


class Overlays:
    """`count` is the number of updates that there were when the replay began."""

    def __init__(self, log: Log, kb: "KnowledgeBase", state: State, which: Updates, count: int) -> None:
        self._log, self._kb, self._state, self._which = log, kb, state, which
        self._updates = [] if which == "none" else read_updates(log)[:count]
        self._times = list(accumulate((update.timestamp for update in self._updates), max))

    def learn(self, since: int) -> None:
        """Note what each `linked` event saw. Of two for one record the later holds, as it did live."""
        if self._which != "original" or not self._updates or self._state.number("overlays/learnt"):
            return
        start = self._log.offsets_at(Topic.LINKED, since - CLOCK_SKEW_MS)
        for batch in self._log.read(Topic.LINKED, start=start):
            for record in batch:
                if (found := _provenance(record)) and found.origin:
                    self._state.set(_key(found.origin), b"%d" % (found.versions.overlay or 0))
            self._state.commit()
        self._state.set_number("overlays/learnt", 1)

    def position_for(self, topic: Topic, record: Stored) -> int:
        """A record that was never linked, or whose result has expired, gets the updates sent before it."""
        if self._which != "original" or not self._updates:
            return len(self._updates)
        origin: Origin | None = Origin(record.partition, record.offset, record.timestamp)
        if topic is not Topic.DOCUMENTS:
            origin = found.origin if (found := _provenance(record)) else None
        if origin and (position := self._state.get(_key(origin))):
            return min(int(position), len(self._updates))
        self._state.set_number("overlays/guessed", self.guessed + 1)
        return bisect_right(self._times, record.timestamp)

    @property
    def guessed(self) -> int:
        return self._state.number("overlays/guessed")

    def move_to(self, position: int) -> None:
        if position < self._kb.position:
            self._kb.rewind()
        for update in self._updates[self._kb.position : position]:
            with suppress(BadInputError):  # Invalid then as now, or about an entity that this KB lacks.
                self._kb.apply(update.value)


def read_updates(log: Log) -> list[Stored]:
    return [update for batch in log.read(Topic.KB_UPDATES) for update in batch]


def _provenance(record: Stored) -> _Provenance | None:
    with suppress(BadInputError):
        return decode(record.value, _Provenance)
    return None


def _key(origin: Origin) -> bytes:
    return b"overlays/%d/%d" % (origin.partition, origin.offset)
