"""The one way out for followed sources. An item counts as seen only once it is published."""

from collections.abc import Callable
from threading import Lock

from stream_edl.ingest.documents import Item
from stream_edl.ingest.seen import News, Seen

Publish = Callable[[list[Item]], None]

BATCH = 200


class PublishError(Exception):
    """Carries a failure to publish past the handlers of bad input, which must not take it for theirs."""


class Outlet:
    def __init__(self, publish: Publish, seen: Seen) -> None:
        self.seen = seen
        self._publish = publish
        self._turn = Lock()

    def publish(self, items: list[Item]) -> None:
        for start in range(0, len(items), BATCH):
            with self._turn:
                try:
                    self._publish(items[start : start + BATCH])
                except Exception as error:
                    raise PublishError from error

    def publish_news(self, news: News) -> None:
        self.publish(news.items)
        self.seen.remember(news)
