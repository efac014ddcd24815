"""Lessons from a Wikipedia extract: its articles, current events, leads and tables."""

import lzma
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.decision import NIL
from stream_edl.linking.features.group import LINKS, section
from stream_edl.training.ranker.cast import Cast
from stream_edl.training.ranker.lessons import Lesson, Link
from stream_edl.training.ranker.news_style import as_news, as_results

NEWS_WEIGHT = 3.0
"""Current events are the only news in the extract, so each of their links counts this much."""

_PASSAGES_A_PAGE = 3
_TABLES = 8000
_NEIGHBOURS = 3


def extract_lessons(folder: Path, kb: KnowledgeBase) -> list[Lesson]:
    """The lessons for a ranker."""
    cast = Cast(kb)
    lessons = [passage for passages in _articles(folder, cast) for passage in passages[:_PASSAGES_A_PAGE]]
    for event in _rows(folder / "current-events.jsonl.xz"):
        own = _anchors([event], cast)
        lessons.append(Lesson(event["text"], _links(event, cast), NEWS_WEIGHT, own, edited=True))
    others = [lesson.text for lesson in lessons]
    return [as_news(lesson, others, cast) for lesson in (*lessons, *_tables(folder, cast))]


def vector_lessons(folder: Path, kb: KnowledgeBase) -> Iterator[Lesson]:
    """The lessons for the vectors. The ranker sees none of them, or it would trust the vectors too much."""
    cast = Cast(kb)
    for passages in _articles(folder, cast):
        yield from passages[_PASSAGES_A_PAGE:]
    for lead in _rows(folder / "leads.jsonl.xz"):
        if (row := cast.row_of(lead["title"])) != NIL:
            profile = kb.profiles(np.array([row], np.uint32))[1]
            neighbours = profile[slice(*section(profile, 0, LINKS))].tolist()
            about = [row, *cast.chance.sample(neighbours, min(len(neighbours), _NEIGHBOURS))]
            yield Lesson(lead["text"], [Link(0, 0, each) for each in about])


def _rows(path: Path) -> Iterator[Any]:
    with lzma.open(path) as lines:
        yield from map(msgspec.json.decode, lines)


def _links(paragraph: dict[str, Any], cast: Cast, shift: int = 0) -> list[Link]:
    return [Link(start + shift, end + shift, cast.row_of(title)) for start, end, title in paragraph["links"]]


def _anchors(paragraphs: list[dict[str, Any]], cast: Cast) -> list[tuple[str, int]]:
    return [(part["text"][start:end], row) for part in paragraphs for start, end, row in _links(part, cast)]


def _articles(folder: Path, cast: Cast) -> Iterator[list[Lesson]]:
    """Each article as passages as long as news stories, those with a few names first, else at random."""
    for article in _rows(folder / "articles.jsonl.xz"):
        own, page = _anchors(article["paragraphs"], cast), cast.row_of(article["title"])
        passages, text, links = [], "", list[Link]()
        for paragraph in article["paragraphs"]:
            links += _links(paragraph, cast, len(text))
            text += paragraph["text"] + "\n"
            if len(text) > cast.chance.uniform(300, 4000) or paragraph is article["paragraphs"][-1]:
                passages.append(Lesson(text, links, 1.0, own, page, edited=True))
                text, links = "", []
        cast.chance.shuffle(passages)
        yield sorted(passages, key=lambda one: sum(one.text[link.start].isupper() for link in one.links) < 3)


def _tables(folder: Path, cast: Cast) -> Iterator[Lesson]:
    titles = [entity["title"] for entity in _rows(folder / "entities.jsonl.xz")]
    leads = {cast.row_of(lead["title"]): lead["text"] for lead in _rows(folder / "leads.jsonl.xz")}
    tables = list(_rows(folder / "tables.jsonl.xz"))
    cast.chance.shuffle(tables)
    members = ([row for number in table if (row := cast.row_of(titles[number])) != NIL] for table in tables)
    return islice(filter(None, (as_results(rows, leads, cast) for rows in members)), _TABLES)
