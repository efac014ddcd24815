"""Reading sources once, in order."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from stream_edl.errors import BadInputError
from stream_edl.ingest.documents import Item, Refused, make_document, parse_document
from stream_edl.ingest.options import DEFAULT_OPTIONS, SourceOptions


def read_sources(sources: Iterable[str], options: SourceOptions = DEFAULT_OPTIONS) -> Iterator[Item]:
    """The documents of files and `-` (stdin), as they are read."""
    for source in sources:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as stream:
            if source.endswith(".txt") or not stream.peek(1).startswith(b"{"):  # type: ignore[union-attr]
                yield make_document({"text": stream.read().decode("utf-8-sig")})
                continue
            for number, line in enumerate(stream, 1):
                if line.strip():
                    try:
                        yield parse_document(line, options.fields)
                    except BadInputError as error:
                        yield Refused(f"{source}:{number}", str(error), line)
