"""Fitting the weights of clustering: which of the clusters so far a mention joins, if any."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from stream_edl.errors import EdlError
from stream_edl.events.documents import Document, Linked, Span
from stream_edl.linking.linker import Linker
from stream_edl.nil.blocks import Block
from stream_edl.nil.context import Lexicon
from stream_edl.nil.evidence import FEATURES, Cluster, Sighting, features
from stream_edl.nil.mentions import sightings_in
from stream_edl.nil.model import Model
from stream_edl.training.clusters_lexicon import fit_lexicon
from stream_edl.training.clusters_stream import Corpus, Told, is_held_out, rows

_BRIEFS, _SURNAMES, _INITIALS = 0.15, 0.06, 0.03
# News has far fewer namesakes than these streams, which matters most where the text decides nothing.
_PRIOR = {"full name, little text": 1.5}
_RIDGE = 0.1
_NEWTON_STEPS = 12


class Choice(NamedTuple):
    """The features of each candidate cluster, and which is right. -1 is none of them."""

    candidates: list[tuple[float, ...]]
    right: int


def train(extract: Path, seed: int = 0, say: Callable[[str], None] = lambda _: None) -> Model:
    say("Reading the linked text")
    corpus, linker, chance = Corpus(extract, held_out=False), Linker(kb="none"), Random(seed)
    say("Fitting the lexicon")
    leads = (row["text"] for row in rows(extract, "leads") if not is_held_out(row["title"]))
    lexicon = fit_lexicon(leads, corpus.surroundings())
    say("Fitting the weights")
    stream = [_as_news(told, corpus, chance) for told in corpus.stream(seed)]
    found = list(choices(labelled(stream, linker.link, lexicon)))
    weights = zip(FEATURES, fit_weights(found), strict=True)
    return Model(lexicon, tuple(weight + _PRIOR.get(feature, 0) for feature, weight in weights))


def labelled(
    stream: Iterable[Told], link: Callable[[Document], Linked], lexicon: Lexicon
) -> Iterator[tuple[Sighting, str]]:
    """Each sighting of a stream, with its entity."""
    for document, entities in stream:
        linked = link(document)
        sightings = sightings_in(linked, lexicon)
        for mention, entity in zip(linked.mentions, entities, strict=True):
            if sighting := sightings.pop(mention.nil_key or "", None):
                yield sighting, entity


def choices(sightings: Iterable[tuple[Sighting, str]]) -> Iterator[Choice]:
    """The decisions that a clusterer faces if it has made no mistake so far."""
    blocks: dict[str, Block] = {}
    entities: dict[bytes, str] = {}
    for sighting, entity in sightings:
        block = blocks.setdefault(sighting.name.block, Block(sighting.name.block))
        candidates = block.candidates(sighting)
        right: Cluster | None = next((each for each, _ in candidates if entities[each.mark] == entity), None)
        if candidates:
            values = [features(sighting, each, related) for each, related in candidates]
            yield Choice(values, next((at for at, each in enumerate(candidates) if each[0] is right), -1))
        if right:
            block.absorb(right, sighting)
        else:
            entities[block.found(sighting, sighting.mark).mark] = entity


def fit_weights(found: list[Choice]) -> tuple[float, ...]:
    """A conditional logit, by Newton's method. Founding a new cluster scores 0."""
    if not found:
        raise EdlError("No name occurs twice in this text, so there is nothing to learn from.")
    values = np.array([each for choice in found for each in choice.candidates], np.float64)
    sizes = [len(choice.candidates) for choice in found]
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(found)), sizes)
    right = np.array([at == choice.right for choice in found for at in range(len(choice.candidates))])
    weights = np.zeros(len(FEATURES))
    for _ in range(_NEWTON_STEPS):
        odds = np.exp(values @ weights)
        chances = odds / (1 + np.add.reduceat(odds, starts))[owners]
        weighted = values * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ values - means.T @ means + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, values.T @ (right - chances) - _RIDGE * weights)
    return tuple(weights.round(3).tolist())


def _as_news(told: Told, corpus: Corpus, chance: Random) -> Told:
    """News has briefs of a few words, bare surnames and initials, where an encyclopedia's links have none."""
    document, draw = told.document, chance.random()
    if draw >= _BRIEFS + _SURNAMES + _INITIALS or not document.mentions:
        return told
    span, entity = chance.choice(list(zip(document.mentions, told.entities, strict=True)))
    before, name, after = (
        document.text[: span.start],
        document.text[span.start : span.end],
        document.text[span.end :],
    )
    if draw < _BRIEFS:
        words = chance.randint(1, 10)
        before, after = " ".join(before.split(" ")[-words:]), " ".join(after.split(" ")[:words])
        document = replace(document, title=None)
    elif corpus.is_person[entity] and " " in name:
        name = name.split()[-1] if draw < _BRIEFS + _SURNAMES else f"{name[0]}. {name.split()[-1]}"
    span = Span(len(before), len(before) + len(name))
    return Told(replace(document, text=before + name + after, mentions=[span]), [entity])
