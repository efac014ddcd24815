"""Lessons from a Wikipedia extract: its articles, its current events, and its tables written as results."""

import lzma
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from stream_edl.kb import layout
from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.decision import NIL
from stream_edl.text.kinds import Kind
from stream_edl.text.names import name_keys
from stream_edl.training.ranker.lessons import Lesson, Link

NEWS_WEIGHT = 3.0
"""Current events are the only news in the extract, so each of their links counts this much."""

NAMESAKES = 0.05
"""The share of linked people who are renamed after a stranger in the KB, and so become NIL."""

_PASSAGES_A_PAGE = 3
_TABLES = 8000


def extract_lessons(folder: Path, kb: KnowledgeBase, seed: int = 0) -> list[Lesson]:
    writer = _Writer(kb, random.Random(seed))
    lessons = [*writer.articles(folder), *writer.current_events(folder), *writer.tables(folder)]
    return [writer.with_namesakes(lesson) for lesson in lessons]


def _rows(path: Path) -> Iterator[Any]:
    with lzma.open(path) as lines:
        yield from map(msgspec.json.decode, lines)


def _bare(title: str) -> str:
    return re.sub(r" \(.*\)$|, .*", "", title)


class _Writer:
    def __init__(self, kb: KnowledgeBase, chance: random.Random) -> None:
        self.kb, self.chance = kb, chance
        self.row_of = cache(lambda title: NIL if (row := kb.resolve(title)) is None else row)
        self.header = cache(lambda row: kb.profiles(np.array([row], np.uint32))[1][: layout.HEADER].tolist())
        sample = chance.sample(range(kb.size), min(kb.size, 200_000))
        people = kb.entities([row for row in sample if self.header(row)[layout.KIND] == Kind.PER])
        self.people = [name for person in people if len((name := _bare(person.title)).split()) == 2]
        uses = Counter(word for name in self.people for word in name.split())
        # The commoner a name's parts, the likelier that someone else has it too.
        commonness = (uses[given] ** 0.5 * uses[family] for given, family in map(str.split, self.people))
        self.namesake_odds = list(accumulate(commonness))

    def links(self, paragraph: dict[str, Any], shift: int = 0) -> list[Link]:
        return [
            Link(start + shift, end + shift, self.row_of(title)) for start, end, title in paragraph["links"]
        ]

    def anchors(self, paragraphs: list[dict[str, Any]]) -> list[tuple[str, int]]:
        return [(part["text"][start:end], row) for part in paragraphs for start, end, row in self.links(part)]

    def articles(self, folder: Path) -> Iterator[Lesson]:
        """Passages as long as news stories."""
        for article in _rows(folder / "articles.jsonl.xz"):
            own, page = self.anchors(article["paragraphs"]), self.row_of(article["title"])
            passages, text, links = [], "", list[Link]()
            for paragraph in article["paragraphs"]:
                links += self.links(paragraph, len(text))
                text += paragraph["text"] + "\n"
                if len(text) > self.chance.uniform(300, 4000) or paragraph is article["paragraphs"][-1]:
                    passages.append(Lesson(text, links, 1.0, own, page, edited=True))
                    text, links = "", []
            named = [one for one in passages if sum(one.text[at.start].isupper() for at in one.links) > 2]
            yield from self.chance.sample(named, min(len(named), _PASSAGES_A_PAGE))

    def current_events(self, folder: Path) -> Iterator[Lesson]:
        for event in _rows(folder / "current-events.jsonl.xz"):
            yield Lesson(event["text"], self.links(event), NEWS_WEIGHT, self.anchors([event]), edited=True)

    def tables(self, folder: Path) -> Iterator[Lesson]:
        """News lists results, and calls teams by their towns and countries. Articles seldom do."""
        entities = [(row["title"], row.get("description")) for row in _rows(folder / "entities.jsonl.xz")]
        tables = list(_rows(folder / "tables.jsonl.xz"))
        self.chance.shuffle(tables)
        lessons = (self.results([entities[number] for number in table]) for table in tables)
        yield from islice(filter(None, lessons), _TABLES)

    def results(self, members: list[tuple[str, str | None]]) -> Lesson | None:
        members = self.chance.sample(members, min(len(members), 24))
        names = [(_bare(title), row) for title, _ in members if (row := self.row_of(title)) != NIL]
        teams = [(self.call(name, row), row) for name, row in names if self.has(row, layout.IS_TEAM)]
        people = [(name, row) for name, row in names if self.header(row)[layout.KIND] == Kind.PER]
        countries = [(name, row) for name, row in names if self.has(row, layout.IS_COUNTRY)]
        if len(teams) + len(people) < 5:
            return None
        lesson = Lesson("", [], 0.5, is_table=True)

        def write(name: tuple[str, int], after: str) -> None:
            lesson.links.append(Link(len(lesson.text), len(lesson.text) + len(name[0]), name[1]))
            lesson.own_anchors.append(name)
            lesson.text += name[0] + after.format(*(self.chance.randint(0, 9) for _ in range(2)))

        listed = {row for _, row in teams or people}
        subjects = [about for title, about in members if about and self.row_of(title) in listed]
        if subjects and self.chance.random() < 0.7:
            lesson.text = self.chance.choice(subjects).lower() + " results:\n"
        between, last = self.chance.choice(
            [(" {} ", " {}\n"), (" beat ", " {}-{}.\n"), (" v ", "\n"), (" {} {}\n", " {} {}\n")]
        )
        for index, team in enumerate(teams[:14]):
            write(team, last if index % 2 else between)
        lesson.text += "\n"
        for place, person in enumerate(people[:10], 1):
            lesson.text += f"{place}. "
            write(person, " (" if countries else " {}{}\n")
            if countries:
                write(self.chance.choice(countries), ") {}.{}\n")
        return lesson

    def has(self, row: int, trait: int) -> bool:
        return bool(self.header(row)[layout.TRAITS] & trait)

    def call(self, team: str, row: int) -> str:
        """Mostly the shortest start of a team's title that the KB knows it by."""
        words = team.split()
        starts = [" ".join(words[:count]) for count in range(1, len(words))]
        bounds, records = self.kb.candidates(name_keys(starts))
        known = [name for at, name in enumerate(starts) if row in records["row"][bounds[at] : bounds[at + 1]]]
        return team if not known else known[0] if self.chance.random() < 0.7 else known[-1]

    def with_namesakes(self, lesson: Lesson) -> Lesson:
        """Wikipedia links only the notable, so it never shows the plumber with a footballer's name."""
        text, links, shift = lesson.text, [], 0
        for start, end, row in sorted(lesson.links):
            start, end = start + shift, end + shift
            is_person = row != NIL and self.header(row)[layout.KIND] == Kind.PER and " " in text[start:end]
            if is_person and self.people and self.chance.random() < NAMESAKES:
                name = self.chance.choices(self.people, cum_weights=self.namesake_odds)[0]
                text, shift = text[:start] + name + text[end:], shift + len(name) - (end - start)
                end, row = start + len(name), NIL
            links.append(Link(start, end, row))
        lesson.text, lesson.links = text, links
        return lesson
