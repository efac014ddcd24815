"""The roles, as data that both runners read. Each turns one record of its topic into new records."""

import logging
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stream_edl.errors import BadInputError
from stream_edl.events.codec import MAX_EVENT_BYTES, decode, encode
from stream_edl.events.documents import (
    Candidates,
    Detected,
    Document,
    Linked,
    Mention,
    Origin,
    Result,
    Subject,
    Versions,
)
from stream_edl.events.entities import TOMBSTONE_REVISION
from stream_edl.events.rejected import rejection
from stream_edl.events.topics import Record, Topic
from stream_edl.ingest.documents import parse_document
from stream_edl.ingest.limits import MAX_ID
from stream_edl.ingest.options import STANDARD_FIELDS, Fields
from stream_edl.runtime.log import Stored

if TYPE_CHECKING:
    from stream_edl.linking.linker import Linker

Table = MutableMapping[str, bytes]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tools:
    """What the roles without a table work with. `fields` says what the producer calls things.

    What the role `link` publishes on its way is already linked, so other roles skip it unless `replaying`.
    """

    linker: "Linker"
    fields: Fields = STANDARD_FIELDS
    replaying: bool = False


@dataclass(frozen=True)
class LinkingRole:
    """A role that keeps no state, and needs the linker."""

    name: str
    source: Topic
    stage: Callable[[Stored, Tools], list[Record]]

    def process(self, record: Stored, tools: Tools) -> list[Record]:
        try:
            return self.stage(record, tools)
        except BadInputError as error:
            return [reject(self.source, record, str(error))]
        except (OSError, MemoryError):
            raise  # The machine's fault, not the record's.
        except Exception as error:
            logger.exception("%s failed at offset %d", self.name, record.offset)
            return [reject(self.source, record, f"{self.name} failed: {error!r}")]


@dataclass(frozen=True)
class TableRole:
    """A role that keeps one table, which is partitioned like its source."""

    name: str
    source: Topic
    stage: Callable[[str | None, bytes | None, Table], list[Record]]

    def process(self, record: Stored, table: Table) -> list[Record]:
        try:
            return self.stage(record.key, record.value, table)
        except BadInputError as error:
            return [reject(self.source, record, str(error))]


Role = LinkingRole | TableRole


def reject(topic: Topic, record: Stored, cause: str) -> Record:
    """Turn a record of a topic into one for `rejected`."""
    place = f"{topic}, partition {record.partition}, offset {record.offset}"
    return rejection(
        cause,
        record.value,
        place,
        topic=topic,
        key=record.key,
        partition=record.partition,
        offset=record.offset,
    )


def apply_update(record: Stored, linker: "Linker") -> list[Record]:
    """Apply one record of `kb-updates`. An invalid one is rejected, and stops nobody."""
    try:
        linker.kb.apply(record.value)
    except BadInputError as error:
        return [reject(Topic.KB_UPDATES, record, str(error))]
    return []


def warm_up(linker: "Linker") -> None:
    """Load the KB and the compiled code now, so that no real record is slow, or blamed for a kill."""
    linker.kb.preload()
    linker.stages(
        Document(id="sample", title="Oslo", text="Airbus hired Ilse Vantorre. Vantorre is in Oslo.")
    )


def warm_up_tables() -> None:
    """The same for `index` and `cluster`. The second document is compared with the first."""
    name = "Ilse Vantorre"
    mentions = [Mention(0, len(name), name, "PER", 1, None, "nil:sample")]
    entities = [Subject("nil:sample", name, "PER", False, 1, 1, 1)]
    documents: Table = {}
    clusters: Table = {}
    for text in (f"{name} builds ferries.", f"{name} sings."):
        linked = Linked(
            id=text, text=text, event_id="", versions=Versions(""), mentions=mentions, entities=entities
        )
        for _, key, value in _index(text, encode(linked), documents):
            _cluster(key, value, clusters)


def pass_on(
    records: list[Record], roles: Iterable[str], tools: Tools | None, tables: Mapping[str, Table]
) -> list[Record]:
    """The records, and all that these roles make of them, with no topic in between."""
    records = list(records)
    for role in map(ROLES.__getitem__, roles):
        for stored in [Stored(0, 0, 0, key, value) for topic, key, value in records if topic is role.source]:
            if isinstance(role, TableRole):
                records += role.process(stored, tables[role.name])
            else:
                assert tools
                records += role.process(stored, tools)
    return records


def _link(record: Stored, tools: Tools) -> list[Record]:
    detected, candidates, linked = tools.linker.stages(_document(record, tools))
    detected.fused = candidates.fused = True
    detected.origin = candidates.origin = linked.origin = _origin(record)
    return [_emit(Topic.MENTIONS, detected), _emit(Topic.CANDIDATES, candidates), _emit(Topic.LINKED, linked)]


def _detect(record: Stored, tools: Tools) -> list[Record]:
    detected = tools.linker.detect(_document(record, tools))
    detected.origin = _origin(record)
    return [_emit(Topic.MENTIONS, detected)]


def _candidates(record: Stored, tools: Tools) -> list[Record]:
    detected = decode(record.value, Detected)
    if detected.fused and not tools.replaying:
        return []
    candidates = tools.linker.find_candidates(detected)
    candidates.origin = detected.origin
    return [_emit(Topic.CANDIDATES, candidates)]


def _rank(record: Stored, tools: Tools) -> list[Record]:
    candidates = decode(record.value, Candidates)
    if candidates.fused and not tools.replaying:
        return []
    linked = tools.linker.rank(candidates)
    linked.origin = candidates.origin
    return [_emit(Topic.LINKED, linked)]


def _index(key: str | None, value: bytes | None, table: Table) -> list[Record]:
    from stream_edl.runtime.index import index

    return index(key, value, table)


def _cluster(key: str | None, value: bytes | None, table: Table) -> list[Record]:
    from stream_edl.nil.stage import cluster

    return cluster(key, value, table)


def _document(record: Stored, tools: Tools) -> Document:
    """A key is no default for the id: documents keyed by their outlet would replace each other."""
    if record.value is not None:
        return parse_document(record.value, tools.fields)
    if not record.key or len(record.key) > MAX_ID:
        raise BadInputError("a tombstone needs the id of the document to withdraw as its key")
    return Document(id=record.key, revision=TOMBSTONE_REVISION, status="withdrawn", text="")


def _origin(record: Stored) -> Origin:
    return Origin(record.partition, record.offset, record.timestamp)


def _emit(topic: Topic, result: Result) -> Record:
    value = encode(result)
    if len(value) > MAX_EVENT_BYTES:
        raise BadInputError(f"its {topic} event takes {len(value):,} bytes; the limit is {MAX_EVENT_BYTES:,}")
    return Record(topic, result.id, value)


ROLES: dict[str, Role] = {
    role.name: role
    for role in (
        LinkingRole("link", Topic.DOCUMENTS, _link),
        LinkingRole("detect", Topic.DOCUMENTS, _detect),
        LinkingRole("candidates", Topic.MENTIONS, _candidates),
        LinkingRole("rank", Topic.CANDIDATES, _rank),
        TableRole("index", Topic.LINKED, _index),
        TableRole("cluster", Topic.NIL_MENTIONS, _cluster),
    )
}
"""In the order of the flow. Roles with one source share one position in it, so no work is done twice."""

DEFAULT_ROLES = ("link", "index", "cluster")
