"""spaCy, on one core: its NER alone, and with its EntityLinker over our aliases."""

import time

import numpy as np
import spacy
from spacy.kb import InMemoryLookupKB
from thinc.api import NumpyOps, set_current_ops

from benchmarks.speed.texts import words
from stream_edl.kb.store import open_kb
from stream_edl.text.names import name_keys


def ner(model):
    """spaCy's BLIS has only generic code for some processors. It gets NumPy's BLAS where that is quicker."""
    pipelines = []
    for use_blis in (True, False):
        set_current_ops(NumpyOps(use_blis=use_blis))
        pipelines.append(spacy.load(model, enable=["ner"]))
    return max(pipelines, key=lambda nlp: rate(nlp, ["Airbus hired staff in Oslo and Kenya. " * 50] * 8))


def rate(nlp, texts):
    """Words a second, one by one or in small batches, whichever is quicker."""
    seconds = []
    for run in (lambda: list(map(nlp, texts)), lambda: list(nlp.pipe(texts, batch_size=16))):
        started = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - started)
    return words(texts) / min(seconds)


def with_entity_linker(model, texts):
    """Its KB has our candidates for the names in `texts`. Its weights are untrained, which costs the same."""
    nlp, ours = ner(model), open_kb("starter")
    names = sorted({entity.text for doc in nlp.pipe(texts) for entity in doc.ents})
    bounds, records = ours.candidates(name_keys(names))
    kb, ids = InMemoryLookupKB(nlp.vocab, 64), ours.ids(records["row"].copy())
    chance = np.random.default_rng(0)
    for entity in set(ids):
        kb.add_entity(entity, 1, chance.normal(size=64))
    for name, first, stop in zip(names, bounds, bounds[1:], strict=False):
        if first < stop:
            weights = records["weight"][first:stop]
            kb.add_alias(name, ids[first:stop], (0.999 * weights / weights.sum()).tolist())
    nlp.add_pipe("sentencizer")
    linker = nlp.add_pipe("entity_linker")
    linker.set_kb(lambda vocab: kb)
    example = spacy.training.Example.from_dict(nlp.make_doc(texts[0]), {})
    linker.initialize(lambda: [example], nlp=nlp)
    return nlp
