"""Wikidata's JSON dumps: one entity to a line. Only the fields declared here are decoded."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from stream_edl.kb.build.dumps.rows import Rows
from stream_edl.kb.build.dumps.splitting import Batch
from stream_edl.kb.build.records import Records, Stage

START = re.compile(rb'\[?\s*\{[^\n]*"(?:labels|claims|sitelinks)"\s*:')
NOT_AN_ARTICLE = re.compile(
    r"(?:Category|Template|Wikipedia|Portal|Module|Help|File|Draft|Book|User|MediaWiki|TimedText):"
)
NOT_A_LANGUAGE = {"commonswiki", "specieswiki", "metawiki", "mediawikiwiki", "wikidatawiki", "sourceswiki"}
EARTH = "http://www.wikidata.org/entity/Q2"

Nothing = tuple[()]
"""The dumps write an empty map as `[]`."""


class Term(Struct):
    value: str


class Terms(Struct):
    """`mul` is the name that all languages share. An item that has it may have no `en`."""

    en: Term | None = None
    mul: Term | None = None


class Aliases(Struct):
    en: list[Term] = []
    mul: list[Term] = []


class DataValue(Struct):
    value: Any


class Snak(Struct):
    datavalue: DataValue | None = None


class Statement(Struct):
    mainsnak: Snak
    rank: str = "normal"


class Claims(Struct, rename={"instance_of": "P31", "subclass_of": "P279", "coordinates": "P625"}):
    instance_of: list[Statement] = []
    subclass_of: list[Raw] = []
    coordinates: list[Statement] = []


class Sitelink(Struct):
    title: str


class Item(Struct):
    id: str
    labels: Terms | Nothing = ()
    descriptions: Terms | Nothing = ()
    aliases: Aliases | Nothing = ()
    claims: Claims | Nothing = ()
    sitelinks: dict[str, Sitelink] | Nothing = ()


def recognises(start: bytes) -> bool:
    return START.match(start) is not None


def read(batches: Iterable[Batch], stage: Stage) -> None:
    rows = Rows()
    for item in _items(batches):
        if item.id.startswith("Q"):
            _add(item, rows)
    rows.write(stage)


def _items(batches: Iterable[Batch]) -> Iterator[Item]:
    """The brackets around the lines are optional, since tools that filter dumps leave them out."""
    decoder = msgspec.json.Decoder(Item)
    for data, last in batches:
        for line in data.split(b"\n"):
            if record := line.removeprefix(codecs.BOM_UTF8).strip(b"[], \t\r"):
                try:
                    yield decoder.decode(record)
                except ValueError as error:
                    start = record[:60].decode(errors="replace")
                    fault = "is cut off inside" if last else "cannot be read at"
                    raise ValueError(
                        f"it {fault} the line that starts {start!r}: one entity is due ({error})"
                    ) from error


def _add(item: Item, rows: Rows) -> None:
    claims, sites, aliases = item.claims or Claims(), item.sitelinks or {}, item.aliases or Aliases()
    title = sites["enwiki"].title if "enwiki" in sites else None
    if title and NOT_AN_ARTICLE.match(title):
        return
    # Without a page, an item matters only as another's type. Most are papers or stars, and never that.
    if not title and claims.instance_of and not claims.subclass_of:
        return
    places = (place for place in _values(claims.coordinates) if place.get("globe") in (EARTH, None))
    place: dict[str, Any] = next(places, {})
    rows.add(
        Records.ITEMS,
        qid=item.id,
        title=title,
        label=_english(item.labels),
        description=_english(item.descriptions),
        aliases=[alias.value for alias in (*aliases.en, *aliases.mul)],
        instance_of=[kind.get("id") or f"Q{kind.get('numeric-id')}" for kind in _values(claims.instance_of)],
        latitude=place.get("latitude"),
        longitude=place.get("longitude"),
        languages=sum(site.endswith("wiki") and site not in NOT_A_LANGUAGE for site in sites),
    )


def _english(terms: Terms | Nothing) -> str | None:
    term = (terms.en or terms.mul) if terms else None
    return term.value if term else None


def _values(statements: list[Statement]) -> list[dict[str, Any]]:
    """The values that are not deprecated, the preferred ones first."""
    ranked = sorted(statements, key=lambda statement: statement.rank != "preferred")
    values = (s.mainsnak.datavalue.value for s in ranked if s.mainsnak.datavalue and s.rank != "deprecated")
    return [value for value in values if isinstance(value, dict)]
