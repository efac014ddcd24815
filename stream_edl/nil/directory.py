"""The clusters as a reader of `nil-clusters` sees them, with merged ones put together."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from stream_edl.errors import BadInputError, EdlError
from stream_edl.events.clusters import NilCluster
from stream_edl.events.codec import decode
from stream_edl.events.topics import Topic

logger = logging.getLogger(__name__)


class UnknownClusterError(EdlError):
    """No cluster has this id."""


class Reader(Protocol):
    """The reading side of a `Log`."""

    def read(self, topic: Topic) -> Iterator[list[Any]]: ...


class Emerging(NamedTuple):
    """`new_sources` first told of the cluster within the window."""

    cluster: NilCluster
    new_sources: int
    score: float


ORDERS: dict[str, Callable[[NilCluster], Any]] = {
    "documents": lambda cluster: (cluster.documents, cluster.mentions),
    "recent": lambda cluster: (cluster.last_seen or "", cluster.documents),
}


class Directory:
    """Give it every record of the topic. It is not thread-safe."""

    def __init__(self) -> None:
        self._records: dict[str, NilCluster] = {}
        self._merged: set[str] = set()

    @classmethod
    def read(cls, log: Reader) -> "Directory":
        directory = cls()
        for batch in log.read(Topic.NIL_CLUSTERS):
            for record in batch:
                directory.apply(record.key, record.value)
        return directory

    def __len__(self) -> int:
        return len(self._records)

    def apply(self, key: str | None, value: bytes | None) -> None:
        if value is None:
            self._records.pop(key or "", None)
            self._merged.discard(key or "")
            return
        try:
            record = decode(value, NilCluster)
        except BadInputError as error:
            logger.warning("skipped a record of nil-clusters: %s", error)
            return
        self._records[record.id] = record
        (self._merged.add if record.merged_into else self._merged.discard)(record.id)

    def record(self, cluster: str) -> NilCluster:
        """The latest record with this very id."""
        if cluster not in self._records:
            raise UnknownClusterError(f"No cluster has the id {cluster!r}. `stream-edl nil list` shows them.")
        return self._records[cluster]

    def resolve(self, cluster: str) -> str:
        """The id that an id now stands for."""
        path = [cluster]
        while (into := self.record(path[-1]).merged_into) in self._records:
            assert into is not None
            if into in path:  # Two people merged them at once, each into the other.
                return min(path[path.index(into) :])
            path.append(into)
        return path[-1]

    def parts(self, cluster: str) -> list[NilCluster]:
        """The records of the cluster that an id stands for, and then of those merged into it."""
        root = self.resolve(cluster)
        return [self._records[root], *self._parts().get(root, [])]

    def get(self, cluster: str) -> NilCluster:
        """The whole cluster that an id stands for."""
        return _whole(*self.parts(cluster))

    def clusters(self) -> Iterator[NilCluster]:
        """Every whole cluster that some document still mentions."""
        parts = self._parts()
        for cluster, record in self._records.items():
            if cluster not in self._merged or self.resolve(cluster) == cluster:
                whole = _whole(record, *parts.get(cluster, ()))
                if whole.documents:
                    yield whole

    def search(
        self, text: str = "", *, kind: str | None = None, order: str = "documents", limit: int = 50
    ) -> list[NilCluster]:
        """The top clusters of a type that have the text in a name. `order` is one of `ORDERS`."""
        return heapq.nlargest(limit, self._matching(text, kind), key=ORDERS[order])

    def emerging(
        self, text: str = "", *, kind: str | None = None, days: float = 7, limit: int = 50
    ) -> list[Emerging]:
        """Unknown names that many outlets began to mention in the stream's last days.

        The score is the number of new outlets times their share of all that mention the name. An outlet
        whose documents are undated counts as new.
        """
        since = self._since(days)
        ranked = []
        for cluster in self._matching(text, kind):
            new = sum(first is None or first >= since for first in cluster.sources.values())
            if new and cluster.documents > 1 and not cluster.entity:
                ranked.append(Emerging(cluster, new, new * new / len(cluster.sources)))
        return heapq.nlargest(limit, ranked, key=lambda entry: (entry.score, entry.cluster.documents))

    def _since(self, days: float) -> str:
        """The start of a window that ends where the stream does. The latest 2% may be misdated."""
        times = sorted(record.last_seen for record in self._records.values() if record.last_seen)
        if not times:
            return ""
        now = datetime.fromisoformat(times[-1 - len(times) // 50]).replace(tzinfo=None)
        return (now - timedelta(min(days, (now - datetime.min).days))).isoformat()

    def _matching(self, text: str, kind: str | None) -> Iterator[NilCluster]:
        clusters = (cluster for cluster in self.clusters() if kind in (None, cluster.type))
        if not text:
            return clusters
        from stream_edl.text.names import fold

        wanted = fold(text)
        return (each for each in clusters if any(wanted in fold(name) for name in (each.name, *each.aliases)))

    def _parts(self) -> dict[str, list[NilCluster]]:
        parts = defaultdict(list)
        for cluster in sorted(self._merged):
            if (root := self.resolve(cluster)) != cluster:
                parts[root].append(self._records[cluster])
        return parts


def _whole(root: NilCluster, *merged: NilCluster) -> NilCluster:
    if not merged and not root.merged_into:
        return root
    parts = (root, *merged)
    names = dict.fromkeys(name for part in parts if part.documents for name in (part.name, *part.aliases))
    sources: dict[str, str | None] = {}
    for part in parts:
        for outlet, first in part.sources.items():
            sources[outlet] = min(filter(None, (first, sources.get(outlet))), default=None)
    entity = next((part.entity for part in parts if part.entity), None)
    return replace(
        root,
        aliases=[name for name in names if name != root.name],
        documents=sum(part.documents for part in parts),
        copies=sum(part.copies for part in parts),
        mentions=sum(part.mentions for part in parts),
        sources=sources,
        first_seen=min((part.first_seen for part in parts if part.first_seen), default=None),
        last_seen=max((part.last_seen for part in parts if part.last_seen), default=None),
        examples=list({each.document: each for part in parts for each in part.examples}.values()),
        merged_into=None,
        entity=entity,
        status="promoted" if entity else "active",
    )
