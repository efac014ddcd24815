"""Short invented stories: known places and firms, and people whom no knowledge base has."""

import json
import random
from datetime import UTC, datetime, timedelta

from stream_edl.events.topics import Record, Topic

KNOWN = ("Airbus", "Boeing", "Oslo", "Kenya", "Tokyo", "France")
TRADES = (
    "a surgeon at the hospital, said the patients would recover from the operation",
    "a striker for the club, scored twice in the second half of the match",
    "an analyst at the bank, expects profits and shares to rise this quarter",
    "a violinist with the orchestra, will perform the concerto at the festival",
)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
EPOCH = datetime(2020, 1, 1, tzinfo=UTC)


def person(number: int) -> str:
    rng = random.Random(number)
    return " ".join("".join(rng.choices(SYLLABLES, k=length)).capitalize() for length in (3, 4))


def story(rng: random.Random, people: list[int]) -> str:
    return " ".join(
        f"In {rng.choice(KNOWN)} on day {rng.randrange(999)}, Dr {person(each)}, "
        f"{TRADES[each % len(TRADES)]}."
        for each in people
    )


def document(id: str, text: str, hours: float = 0, **more) -> Record:
    """A record for `documents`, published so many hours into the stream."""
    published = (EPOCH + timedelta(hours=hours)).isoformat()
    return Record(
        Topic.DOCUMENTS, id, json.dumps({"id": id, "text": text, "published": published, **more}).encode()
    )
