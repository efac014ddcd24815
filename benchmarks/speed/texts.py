"""The texts that are timed. Within one measurement none repeats."""

import json
import lzma
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

ARTICLE_WORDS, LONG_WORDS = 600, 100_000


class Texts(NamedTuple):
    """`passages` are as long as articles. They warm each path, and feed those that need more text."""

    articles: list[str]
    headlines: list[str]
    long: list[str]
    passages: list[str]


def words(texts):
    return sum(len(text.split()) for text in texts)


def joined(parts, size):
    text, count = [], 0
    for part in parts:
        text.append(part)
        if (count := count + len(part.split())) >= size:
            yield "\n".join(text)
            text, count = [], 0


def read_texts(news: list[Path], extract: Path, count: int = 9000) -> Texts:
    rows = [json.loads(line) for path in news for line in path.read_bytes().splitlines()]
    articles = [row["text"] for row in rows]
    with lzma.open(extract / "articles.jsonl.xz") as lines:
        paragraphs = chain.from_iterable(json.loads(line)["paragraphs"] for line in lines)
        passages = list(islice(joined((part["text"] for part in paragraphs), ARTICLE_WORDS - 50), count))
    headlines = [row["title"] for row in rows if row.get("title")]
    return Texts(articles, headlines, list(joined(articles, LONG_WORDS)), passages)


def save(texts, path, first=0):
    path.write_text(
        "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts, first))
    )
    return path
