"""What the tagger is trained on, and how much of each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from random import Random

import numpy as np

from stream_edl.mentions.features import WEIGHT_ROWS
from stream_edl.mentions.tagger import LABELS, Tagger
from stream_edl.training.tagger.conventions import conform
from stream_edl.training.tagger.crf import Lesson, fit
from stream_edl.training.tagger.examples import Example, all_caps, lesson, start_case, title_case
from stream_edl.training.tagger.grammar import made_up_news
from stream_edl.training.tagger.vocabulary import Names, build_lexicon
from stream_edl.training.tagger.wikipedia import Extract

_MADE_UP_EACH_EPOCH = 14_000
_RESTYLED_SHARE = 0.15
_UNLISTED_SHARE = 0.3  # The news has more names that the gazetteer lacks than Wikipedia's own text has.


def adapt(tagger: Tagger, examples: Sequence[Example], epochs: Iterable[int]) -> Tagger:
    """Go on from a trained tagger, taking the labels as they are."""
    return _train(tagger, lambda: examples, epochs)


def train_afresh(extract: Extract, examples: Sequence[Example], epochs: Iterable[int]) -> Tagger:
    """Build the lexicon and gazetteer, and learn from the examples, the extract's news and made-up news."""
    names = Names(extract.names())
    lexicon = build_lexicon(extract.texts(), names)
    blank = Tagger(np.zeros((WEIGHT_ROWS, LABELS), np.int8), lexicon, names.gazetteer())
    real = [*map(conform, examples), *extract.news()]
    made_up = made_up_news(extract.fillers, Random(0))
    return _train(blank, lambda: chain(real, islice(made_up, _MADE_UP_EACH_EPOCH)), epochs)


def _train(tagger: Tagger, draw: Callable[[], Iterable[Example]], epochs: Iterable[int]) -> Tagger:
    random = Random(0)
    return replace(tagger, weights=fit(tagger.weights, (_lessons(tagger, draw(), random) for _ in epochs)))


def _lessons(tagger: Tagger, examples: Iterable[Example], random: Random) -> Iterator[Lesson]:
    """Each example as it is, and now and then as a headline too."""
    no_names = np.zeros(16, np.uint16)
    for example in examples:
        gazetteer = no_names if random.random() < _UNLISTED_SHARE else tagger.gazetteer
        yield lesson(example, tagger.lexicon, gazetteer)
        if random.random() < _RESTYLED_SHARE:
            style = random.choice((all_caps, all_caps, title_case, title_case, start_case))
            yield lesson(example, tagger.lexicon, gazetteer, style)
