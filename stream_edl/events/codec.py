"""Events to bytes and back."""

from functools import cache
from typing import TypeVar

import msgspec

from stream_edl.errors import BadInputError
from stream_edl.events.topics import SCHEMA_VERSION

Event = TypeVar("Event")

MAX_EVENT_BYTES = 64 << 20
"""What every topic must take. The longest document, if it is all names, gives events of tens of MB."""

encode = msgspec.json.Encoder().encode


class _Versioned(msgspec.Struct):
    schema_version: int = SCHEMA_VERSION


@cache
def _decoder(kind: type[Event]) -> msgspec.json.Decoder[Event]:
    return msgspec.json.Decoder(kind)


def decode(value: bytes | None, kind: type[Event]) -> Event:
    """Read an event of this kind, and refuse a schema version other than ours by name."""
    try:
        try:
            event: Event = _decoder(kind).decode(value or b"")  # type: ignore[arg-type]
        except msgspec.ValidationError:
            _check_version(_decoder(_Versioned).decode(value or b""))
            raise
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInputError(f"not a {kind.__name__} event: {error}") from error
    _check_version(event)
    return event


def _check_version(event: object) -> None:
    version = getattr(event, "schema_version", SCHEMA_VERSION)
    if version != SCHEMA_VERSION:
        raise BadInputError(f"schema version {version} is unknown: this stream-edl reads {SCHEMA_VERSION}")
