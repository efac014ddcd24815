"""The learned part of clustering: a lexicon of topics, and the weights of the evidence."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from stream_edl.errors import EdlError
from stream_edl.nil.context import TABLE_BITS, Lexicon
from stream_edl.nil.evidence import FEATURES
from stream_edl.paths import PACKAGE_DATA
from stream_edl.text.names import Hashes

FORMAT = 1
SHIPPED = PACKAGE_DATA / "clusters.npz"
VARIABLE = "STREAM_EDL_CLUSTER_MODEL"


class Model(NamedTuple):
    """`weights` are in the order of `FEATURES`, and give the log odds against founding a new cluster."""

    lexicon: Lexicon
    weights: tuple[float, ...]


def word_table(words: Hashes) -> "np.typing.NDArray[np.int32]":
    """The `Lexicon.table` of words whose top bits all differ."""
    table = np.zeros(1 << TABLE_BITS, np.int32)
    table[words[1:] >> np.uint64(64 - TABLE_BITS)] = np.arange(1, len(words))
    return table


def save(model: Model, path: Path) -> None:
    _, words, idf, vectors = model.lexicon
    with path.open("wb") as file:
        np.savez(
            file,
            format=FORMAT,
            words=words,
            idf=idf,
            vectors=vectors,
            features=FEATURES,
            weights=model.weights,
        )


def load(path: Path) -> Model:
    try:
        with np.load(path) as stored:
            if stored["format"] != FORMAT or tuple(stored["features"]) != FEATURES:
                raise EdlError(
                    f"{path} is a cluster model of format {stored['format']}, or has other features. "
                    f"This stream-edl reads format {FORMAT}: run `stream-edl train clusters` again."
                )
            lexicon = Lexicon(word_table(stored["words"]), stored["words"], stored["idf"], stored["vectors"])
            return Model(lexicon, tuple(stored["weights"].tolist()))
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile) as error:
        raise EdlError(f"{path} is not a model from `stream-edl train clusters`.") from error


@cache
def current() -> Model:
    """The model that the environment names, or the shipped one."""
    return load(Path(os.environ.get(VARIABLE) or SHIPPED))
