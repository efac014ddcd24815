"""The limits on input. Past one comes a refusal, never a cut."""

from stream_edl.errors import BadInputError

MAX_TEXT = 750_000
"""Characters of a document's text."""

MAX_TITLE = 5_000
"""Characters of its title, URL or source."""

MAX_ID = 1_000
"""Characters of its id."""

MAX_META = 1_000_000
"""Bytes of its other fields, as JSON."""

MAX_NESTING = 64
"""Levels of JSON within JSON."""

MAX_RECORD = 16_000_000
"""Bytes of one line of JSON Lines, or one value on the `documents` topic."""

MAX_WHOLE = 32_000_000
"""Bytes, once decompressed, of what is parsed in one piece: a page, a feed, a wire file, a download."""

MAX_JSON = 256_000_000
"""Bytes, once decompressed, of a JSON array."""

MAX_INFLATION = 250
"""How many times its own size a gzip stream may give, once it has given `MAX_WHOLE` bytes."""

MAX_ELEMENTS = 100_000
"""Elements of one HTML page or fragment."""


def over_limit(what: str, limit: int, unit: str) -> BadInputError:
    return BadInputError(f"{what} is too long: the limit is {limit:,} {unit}")
