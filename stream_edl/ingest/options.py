"""What a user may say about sources."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

FORMATS = ("jsonl", "json", "csv", "text", "lines", "html", "xml")

FIELDS = ("id", "revision", "status", "title", "text", "published", "embargo", "source", "url", "mentions")

DateOrder = Literal["dmy", "mdy"]


class Fields(NamedTuple):
    """How to read a record. `names` maps one of `FIELDS` to the record's own name, or "" for none."""

    names: Mapping[str, str] = {}
    date_order: DateOrder | None = None


class SourceOptions(NamedTuple):
    format: str | None = None
    fields: Fields = Fields()
    encoding: str | None = None
    fetch_articles: bool = False
    allow_private: bool = False
    poll_interval: float = 300.0

    def fingerprint(self) -> str:
        """Changes with the options that change what a source's bytes are read as."""
        return repr((self.format, sorted(self.fields.names.items()), self.fields.date_order, self.encoding))


STANDARD_FIELDS = Fields()
DEFAULT_OPTIONS = SourceOptions()
