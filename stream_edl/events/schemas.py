"""Writes the topics' JSON Schemas and AsyncAPI file: `python -m stream_edl.events.schemas topics`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from stream_edl.events.clusters import NilChanges, NilCluster
from stream_edl.events.documents import Candidates, Detected, Linked, Span
from stream_edl.events.entities import EntityEvent
from stream_edl.events.rejected import Rejected
from stream_edl.events.topics import SCHEMA_VERSION, Topic
from stream_edl.events.updates import KbUpdate

Time = Annotated[str | float, Meta(description="ISO 8601, RFC 2822, or seconds or milliseconds since 1970.")]


class Submission(Struct, kw_only=True):
    """A document as a producer sends it. Other fields are allowed, and come out under `meta`.

    The default `id` is a hash of the content, and never the record's key. For one `id` the highest
    `revision` holds. A withdrawal needs `id` and `status`, and no `text`. With `mentions`, those spans
    are linked and no others are sought; their offsets count code points, end exclusive.
    """

    text: str
    id: str | int | None = None
    title: str | None = None
    published: Time | None = None
    embargo: Time | None = None
    source: str | None = None
    url: str | None = None
    revision: Annotated[int, Meta(ge=0)] | None = None
    status: Literal["usable", "withdrawn", "canceled", "cancelled", "withheld"] | None = None
    mentions: list[Span] | None = None
    meta: dict[str, Any] | UnsetType = UNSET


class Channel(NamedTuple):
    """`open` topics are for other programs to write to. The others are the pipeline's own."""

    event: Any
    key: str
    summary: str
    open: bool = False


CHANNELS = {
    Topic.DOCUMENTS: Channel(
        Submission, "Optional: the document's id. A null value withdraws it.", "Documents to link.", True
    ),
    Topic.MENTIONS: Channel(Detected, "The document's id.", "The names found in each document."),
    Topic.CANDIDATES: Channel(Candidates, "The document's id.", "What each name may stand for."),
    Topic.LINKED: Channel(Linked, "The document's id.", "Each document with its links."),
    Topic.ENTITIES: Channel(EntityEvent, "The entity's or cluster's id.", "Which document mentions what."),
    Topic.NIL_MENTIONS: Channel(NilChanges, "A shard of blocks.", "Unknown names, and corrections."),
    Topic.NIL_CLUSTERS: Channel(
        NilCluster, "The cluster's id. A null value retires it.", "The state of each cluster. Compacted."
    ),
    Topic.KB_UPDATES: Channel(KbUpdate, "Not used.", "Changes to the knowledge base.", True),
    Topic.REJECTED: Channel(Rejected, "The event's id.", "What could not be used, and why."),
}


def describe(types: Iterable[Any], place: str) -> tuple[tuple[dict[str, Any], ...], dict[str, Any]]:
    """A schema for each type, and the definitions that they expect to find at `place`."""
    schemas, definitions = msgspec.json.schema_components(types, ref_template=place + "{name}")
    if submission := definitions.get("Submission"):
        del submission["required"]
        withdrawal = {"required": ["status"], "properties": {"status": {"not": {"enum": ["usable", None]}}}}
        submission["anyOf"] = [{"required": ["text"]}, withdrawal]
    return schemas, definitions


def topic_schema(topic: Topic) -> dict[str, Any]:
    (schema,), definitions = describe([CHANNELS[topic].event], "#/$defs/")
    heading = {"title": topic.value, "description": CHANNELS[topic].summary}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **heading,
        **schema,
        "$defs": definitions,
    }


def asyncapi() -> dict[str, Any]:
    """The description is from the pipeline's side: it receives `documents`, and sends `linked`."""
    _, definitions = describe([channel.event for channel in CHANNELS.values()], "#/components/schemas/")
    channels, operations = {}, {}
    for topic, channel in CHANNELS.items():
        (payload,), _ = describe([channel.event], "#/components/schemas/")
        key = {"type": ["string", "null"], "description": channel.key}
        channels[topic.value] = {
            "address": topic.under("{prefix}"),
            "description": channel.summary,
            "parameters": {"prefix": {"default": "edl", "description": "The deployment's --prefix."}},
            "messages": {"event": {"payload": payload, "bindings": {"kafka": {"key": key}}}},
        }
        action = "receive" if channel.open else "send"
        operations[f"{action}-{topic}"] = {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "stream-edl", "version": str(SCHEMA_VERSION)},
        "defaultContentType": "application/json",
        "servers": {"kafka": {"host": "localhost:9092", "protocol": "kafka"}},
        "channels": channels,
        "operations": operations,
        "components": {"schemas": definitions},
    }


def files() -> dict[str, str]:
    """The name and text of each file."""
    documents = {f"{topic}.schema.json": topic_schema(topic) for topic in Topic} | {
        "asyncapi.json": asyncapi()
    }
    return {
        name: json.dumps(_without_discriminators(each), indent=2) + "\n" for name, each in documents.items()
    }


def _without_discriminators(schema: Any) -> Any:
    """msgspec adds OpenAPI's keyword, which JSON Schema lacks and AsyncAPI spells another way."""
    if isinstance(schema, dict):
        return {
            key: _without_discriminators(value) for key, value in schema.items() if key != "discriminator"
        }
    return [*map(_without_discriminators, schema)] if isinstance(schema, list) else schema


if __name__ == "__main__":
    for name, text in files().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
