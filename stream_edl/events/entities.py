"""The `entities` topic: which documents mention an entity or a cluster."""

from typing import Literal

from msgspec import Struct

from stream_edl.events.documents import MentionType
from stream_edl.events.topics import SCHEMA_VERSION

TOMBSTONE_REVISION = -1
"""A tombstone names no revision. Its `linked` event has this one, and withdraws whichever is current."""

HEADLINE_LENGTH = 200


class EntityEvent(Struct, kw_only=True, gc=False):
    """One document mentions one entity or cluster (`add`), or no longer does (`retract`).

    `id` is the entity's id if it is `known`, else a `nil_id`. The latest event for one
    (`id`, `document`, `nil_key`) holds, so a repeat changes nothing. A retraction has no details.
    `headline` is the start of the document's title. `copy_of` marks a syndicated near-copy.
    """

    schema_version: int = SCHEMA_VERSION
    event_id: str
    action: Literal["add", "retract"]
    id: str
    known: bool
    document: str
    revision: int
    nil_key: str | None = None
    name: str | None = None
    type: MentionType | None = None
    confidence: float | None = None
    salience: float | None = None
    spans: list[tuple[int, int]] = []
    title_spans: list[tuple[int, int]] = []
    headline: str | None = None
    published: str | None = None
    embargo: str | None = None
    source: str | None = None
    url: str | None = None
    copy_of: str | None = None
