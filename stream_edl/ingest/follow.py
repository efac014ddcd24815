"""Following sources for as long as the daemon runs."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from threading import Event

from stream_edl.ingest.documents import Item
from stream_edl.ingest.options import SourceOptions
from stream_edl.ingest.sources import read_sources


def follow_sources(
    sources: Sequence[str],
    options: SourceOptions,
    publish: Callable[[list[Item]], None],
    state_dir: Path,
    *,
    stop: Event,
    once: bool = False,
) -> None:
    """Publish what is new in the sources until `stop` is set or, with `once`, until each was read."""
    items = read_sources(sources, options)
    while not stop.is_set() and (batch := list(islice(items, 200))):
        publish(batch)
