"""What was published from each source, kept across restarts."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from stream_edl.errors import EdlError
from stream_edl.events.topics import digest
from stream_edl.ingest.documents import Item, Refused
from stream_edl.ingest.formats.detect import Format

State = TypeVar("State")

log = logging.getLogger("stream_edl.ingest")

FORMAT_VERSION = 1
RETRY_SECONDS = 1.0
DAY = 24 * 3600
KEPT_DAYS = 90
"""How long an item is remembered after it has left its feed."""

_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS sources (source TEXT PRIMARY KEY, state BLOB) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS items (
        source TEXT, item TEXT, fingerprint TEXT, id TEXT, stated INTEGER, revision INTEGER, day INTEGER,
        PRIMARY KEY (source, item)
    ) WITHOUT ROWID;
    PRAGMA user_version = {FORMAT_VERSION};
"""


class Mark(NamedTuple):
    """An item as last published. `stated` is the source's own revision, and `revision` ours."""

    fingerprint: str
    id: str
    stated: int
    revision: int
    day: int


class News(NamedTuple):
    """Items to publish, and what to remember once they are."""

    source: str
    items: list[Item]
    marks: dict[str, Mark]


class Seen:
    """Any thread may call it. On a full disk a write waits for space, until `stop` is set."""

    def __init__(self, folder: Path, stop: Event) -> None:
        self._stop = stop
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / "seen.sqlite"
        self._lock = Lock()
        self._database = sqlite3.connect(self._path, check_same_thread=False)
        with self._transaction() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version not in (0, FORMAT_VERSION):
                raise EdlError(
                    f"{self._path} has format version {version}, and this program reads {FORMAT_VERSION}"
                )
            database.executescript(_SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise EdlError(f"cannot use {self._path}: {error}") from error

    def _write(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        for tries in count():
            with self._transaction() as database:
                try:
                    database.executemany(statement, rows)
                    database.commit()
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode not in _NO_ROOM or self._stop.is_set():
                        raise
                    database.rollback()
            if not tries:
                log.warning("%s has no room. Waiting for space.", self._path.parent)
            self._stop.wait(RETRY_SECONDS)

    def news(self, source: str, form: Format, items: Iterable[Item], *, appended: bool = False) -> News:
        """The items that are new or edited. Those `appended` to a file are new whatever they say."""
        news = News(source, [], {})
        today = int(time.time() // DAY)
        with self._transaction() as database:
            for item in items:
                key, mark = _mark(item, form, today)
                before = None if appended else news.marks.get(key) or _stored(database, source, key)
                # A cache may serve an older copy of a feed after a newer one.
                if before and (mark.fingerprint == before.fingerprint or _is_stale(form, mark, before)):
                    if before.day != today:
                        news.marks[key] = before._replace(day=today)
                    continue
                if before and form in ("feed", "text", "html") and not isinstance(item, Refused):
                    mark = mark._replace(id=before.id, revision=max(mark.stated, before.revision + 1))
                    item = replace(item, id=mark.id, revision=mark.revision)
                news.items.append(item)
                news.marks[key] = mark
        return news

    def remember(self, news: News) -> None:
        rows = [(news.source, key, *mark) for key, mark in news.marks.items()]
        self._write("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def expire(self, source: str) -> None:
        """Drop what the source has long stopped listing. Call it just after reading the source whole."""
        oldest = time.time() // DAY - KEPT_DAYS
        self._write("DELETE FROM items WHERE source = ? AND day < ?", [(source, oldest)])

    def state(self, source: str, kind: type[State]) -> State | None:
        with self._transaction() as database:
            row = database.execute("SELECT state FROM sources WHERE source = ?", (source,)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else None

    def save_state(self, source: str, state: object) -> None:
        self._write("REPLACE INTO sources VALUES (?, ?)", [(source, msgspec.json.encode(state))])

    def sources(self) -> list[str]:
        with self._transaction() as database:
            return [source for (source,) in database.execute("SELECT source FROM sources")]

    def forget(self, source: str) -> None:
        self._write("DELETE FROM items WHERE source = ?", [(source,)])
        self._write("DELETE FROM sources WHERE source = ?", [(source,)])

    def close(self) -> None:
        with self._lock:
            self._database.close()


def _stored(database: sqlite3.Connection, source: str, key: str) -> Mark | None:
    query = "SELECT fingerprint, id, stated, revision, day FROM items WHERE source = ? AND item = ?"
    row = database.execute(query, (source, key)).fetchone()
    return Mark(*row) if row else None


def _mark(item: Item, form: Format, today: int) -> tuple[str, Mark]:
    """The item's key within its source, and its mark."""
    if isinstance(item, Refused):
        return "refused:" + digest(item.cause, item.original), Mark("", "", 0, 0, today)
    if form == "feed":
        # Some feeds restamp every item, or count in their own title, on each request.
        fingerprint = digest(msgspec.json.encode((item.status, item.title, item.text, item.embargo)))
    else:
        fingerprint = digest(msgspec.json.encode(item))
    # A text or a page is the same story after an edit, though the hash that is its id has changed.
    key = "whole" if form in ("text", "html") else "id:" + item.id
    return key, Mark(fingerprint, item.id, item.revision, item.revision, today)


def _is_stale(form: Format, mark: Mark, before: Mark) -> bool:
    return form == "feed" and 0 < mark.stated < before.stated
