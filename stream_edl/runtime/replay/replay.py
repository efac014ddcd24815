"""One replay. It runs every stage in this process, in a fixed order, and only reads the live topics.

Output is published before the tables and the position are committed. What a crash repeats is therefore
computed from the same state, and comes out the same.
"""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from stream_edl.errors import EdlError
from stream_edl.events.codec import encode
from stream_edl.events.documents import Versions
from stream_edl.events.topics import Record, Topic
from stream_edl.runtime.local.attempts import Attempts
from stream_edl.runtime.local.state import State, StoredTable
from stream_edl.runtime.log import Log, Stored
from stream_edl.runtime.replay import ranges
from stream_edl.runtime.replay.corrections import Corrections
from stream_edl.runtime.replay.overlays import Overlays, Updates, read_updates
from stream_edl.runtime.stages import ROLES, LinkingRole, Tools, pass_on

LINKING_FROM = {
    Topic.DOCUMENTS: ["link"],
    Topic.MENTIONS: ["candidates", "rank"],
    Topic.CANDIDATES: ["rank"],
}
TABLES = ("index", "cluster")
BATCH_RECORDS = 500
BATCH_BYTES = 2 << 20


class Request(Struct):
    """What was asked for. Only the same request resumes a replay. `words` names its source and range."""

    words: str
    topic: Topic
    updates: Updates
    versions: Versions


class Progress(NamedTuple):
    """`share` runs from 0 to 1. `guessed` counts the records with no original `linked` event."""

    share: float
    records: int
    rejected: int
    guessed: int


class _Plan(Struct):
    request: Request
    whole: int
    left: ranges.Range
    updates: int
    ends_at: int
    records: int = 0
    rejected: int = 0
    corrections: int = 0


def replay(
    source: Log, target: Log, tools: Tools, request: Request, stretch: ranges.Range, folder: Path
) -> Iterator[Progress]:
    """Report before the first batch and after each. A resumed replay keeps the stretch that it began with."""
    folder.mkdir(parents=True, exist_ok=True)
    with closing(State(folder / "tables")) as state, closing(Attempts(folder / "attempt", state)) as attempts:
        plan = _resumed(state, request, target) or _begun(state, request, stretch, source, target)
        overlays = Overlays(source, tools.linker.kb, state, request.updates, plan.updates)
        corrections = Corrections(source, plan.corrections)
        yield _progress(plan, overlays)
        for batch in _batches(ranges.in_order(source, request.topic, plan.left)):
            overlays.learn(batch[0].timestamp)
            output = _run(batch, request.topic, tools, overlays, corrections, state, attempts)
            target.publish(output)
            plan.left |= {record.partition: (record.next, plan.left[record.partition][1]) for record in batch}
            plan.records, plan.corrections = plan.records + len(batch), corrections.made
            plan.rejected += sum(record.topic is Topic.REJECTED for record in output)
            _save(state, plan)
            yield _progress(plan, overlays)
        target.publish(pass_on(corrections.until(plan.ends_at), TABLES, tools, _tables(state)))
        plan.left, plan.corrections = {}, corrections.made
        _save(state, plan)
        yield _progress(plan, overlays)


def _run(
    batch: list[Stored],
    topic: Topic,
    tools: Tools,
    overlays: Overlays,
    corrections: Corrections,
    state: State,
    attempts: Attempts,
) -> list[Record]:
    first, *rest = LINKING_FROM[topic]
    role = ROLES[first]
    assert isinstance(role, LinkingRole)
    results: list[list[Record]] = [[] for _ in batch]
    # Live workers saw an update at different moments. In this order the overlay goes back once at most.
    for position, at in sorted((overlays.position_for(topic, record), at) for at, record in enumerate(batch)):
        overlays.move_to(position)
        with attempts.on(role, batch[at]):
            made = attempts.given_up(role, batch[at]) or role.process(batch[at], tools)
            results[at] = pass_on(made, rest, tools, {})
    tables, output = _tables(state), []
    for record, made in zip(batch, results, strict=True):
        output += pass_on(corrections.until(record.timestamp - 1), TABLES, tools, tables)
        with attempts.on(role, record):
            output += pass_on(made, TABLES, tools, tables)
    return output


def _tables(state: State) -> dict[str, StoredTable]:
    return {name: StoredTable(state, name) for name in TABLES}


def _begun(state: State, request: Request, stretch: ranges.Range, source: Log, target: Log) -> _Plan:
    if _has_records(target):
        raise EdlError("The new prefix already has records. Choose another with --to.")
    if not stretch:
        raise EdlError(f"`{request.topic}` has no record in that range.")
    plan = _Plan(
        request,
        ranges.size(stretch),
        dict(stretch),
        len(read_updates(source)),
        _end(source, request.topic, stretch),
    )
    _save(state, plan)
    return plan


def _end(source: Log, topic: Topic, stretch: ranges.Range) -> int:
    """When the first record after the stretch was written, or now if there is none."""
    after = ranges.resolve(source, topic, None, None, {at: stop for at, (_, stop) in stretch.items()}, {})
    later = ranges.in_order(source, topic, {at: bounds for at, bounds in after.items() if at in stretch})
    return next((record.timestamp - 1 for record in later), time.time_ns() // 1_000_000)


def _resumed(state: State, request: Request, target: Log) -> _Plan | None:
    if (saved := state.get(b"plan")) is None:
        return None
    plan = msgspec.json.decode(saved, type=_Plan)
    if plan.request != request:
        raise EdlError(
            f"The new prefix belongs to another replay: {encode(plan.request).decode()}. "
            "Give the same options to resume that one, or choose another prefix with --to."
        )
    if plan.records and not _has_records(target):
        raise EdlError("The topics of the replay into this prefix are gone. Choose another with --to.")
    return plan


def _has_records(log: Log) -> bool:
    return any(any(log.end(topic).values()) for topic in Topic)


def _save(state: State, plan: _Plan) -> None:
    state.set(b"plan", encode(plan))
    state.commit()


def _progress(plan: _Plan, overlays: Overlays) -> Progress:
    return Progress(1 - ranges.size(plan.left) / plan.whole, plan.records, plan.rejected, overlays.guessed)


def _batches(records: Iterator[Stored]) -> Iterator[list[Stored]]:
    batch, weight = [], 0
    for record in records:
        batch.append(record)
        weight += len(record.value or b"")
        if len(batch) == BATCH_RECORDS or weight > BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
