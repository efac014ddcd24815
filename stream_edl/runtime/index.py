"""The `index` stage: it remembers what each document contributes, and emits what a new result changes.

The table is written before the output is sent, so after a crash it may be ahead by a whole run of
results. An entry therefore also remembers what each recent result took away. When that result comes
again, even superseded by then, those retractions go out again.
"""

from collections.abc import Iterable, MutableMapping

import msgspec
from msgspec import Struct, field

from stream_edl.errors import EdlError
from stream_edl.events.clusters import Retraction
from stream_edl.events.codec import decode, encode
from stream_edl.events.documents import Linked
from stream_edl.events.entities import EntityEvent, additions
from stream_edl.events.revisions import Standing
from stream_edl.events.topics import Record, Topic, digest
from stream_edl.nil.mentions import unknown_mentions
from stream_edl.nil.routing import pack

FORMAT = 1
REMEMBERED_RESULTS = 1000
REMEMBERED_BYTES = 16 << 20

Contribution = tuple[str, str | None]
"""An entity's id and None, or a `nil_key` and its block."""


class Entry(Struct, omit_defaults=True):
    """A row of the document table. `dropped` is by `event_id`, the oldest first."""

    format: int
    standing: Standing = field(default_factory=Standing)
    current: list[Contribution] = []
    dropped: dict[str, list[Contribution]] = {}


class _Format(Struct):
    format: int


def index(key: str | None, value: bytes | None, table: MutableMapping[str, bytes]) -> list[Record]:
    """From one `linked` event to additions and retractions on `entities` and `nil-mentions`."""
    linked = decode(value, Linked)
    entry = _read(table.get(linked.id))
    holds = entry.standing.admit(linked)
    counts = holds and not entry.standing.withdrawn
    known = additions(linked, known=True) if counts else []
    unknown = unknown_mentions(linked) if counts else []

    gone = entry.dropped.pop(linked.event_id, [])
    if holds:
        gone += entry.current
        entry.current = [(each.id, None) for each in known]
        entry.current += [(each.nil_key, each.block) for each in unknown]
    if gone := _without(gone, set(entry.current)):
        entry.dropped[linked.event_id] = gone
        _forget_oldest(entry.dropped)
    table[linked.id] = encode(entry)

    revision = entry.standing.revision
    known += [_retraction(linked, entity, revision) for entity, block in gone if block is None]
    retracted = [
        Retraction(block=block, nil_key=nil_key, document=linked.id, revision=revision)
        for nil_key, block in gone
        if block is not None
    ]
    return [Record(Topic.ENTITIES, each.id, encode(each)) for each in known] + pack([*retracted, *unknown])


def _read(stored: bytes | None) -> Entry:
    if stored is None:
        return Entry(FORMAT)
    if (found := msgspec.json.decode(stored, type=_Format).format) != FORMAT:
        raise EdlError(f"The document table has format {found}, and this stream-edl reads {FORMAT}.")
    return msgspec.json.decode(stored, type=Entry)


def _without(contributions: Iterable[Contribution], kept: set[Contribution]) -> list[Contribution]:
    return [each for each in dict.fromkeys(contributions) if each not in kept]


def _forget_oldest(dropped: dict[str, list[Contribution]]) -> None:
    """Only results that are not yet committed can come again, and those are the newest."""
    while len(dropped) > REMEMBERED_RESULTS or (len(dropped) > 1 and len(encode(dropped)) > REMEMBERED_BYTES):
        del dropped[next(iter(dropped))]


def _retraction(cause: Linked, entity: str, revision: int) -> EntityEvent:
    event_id = digest(cause.event_id, entity, "retract")
    return EntityEvent(
        event_id=event_id, action="retract", id=entity, known=True, document=cause.id, revision=revision
    )
