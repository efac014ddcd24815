"""Fitting a preset's passes, one after the other."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from stream_edl.errors import EdlError
from stream_edl.linking.features import ROW
from stream_edl.linking.model import Model
from stream_edl.linking.network import Network
from stream_edl.linking.presets import Preset
from stream_edl.linking.ranker import Ranker
from stream_edl.mentions.detector import Detector
from stream_edl.training.ranker.descent import descend, new_network
from stream_edl.training.ranker.examples import Examples, collect, study
from stream_edl.training.ranker.held_out import HeldOutKB
from stream_edl.training.ranker.lessons import Lesson

Progress = Callable[[Sequence[Lesson]], Iterable[Lesson]]

_STEPS, _RATE = 6000, 0.01
_REFIT_RATE, _REFIT_NAMES_A_STEP = 0.001, 5


def fit_ranker(
    lessons: Sequence[Lesson],
    preset: Preset,
    detector: Detector,
    kb: HeldOutKB,
    start: Model | None = None,
    progress: Progress = iter,
) -> Model:
    """Fit from nothing or, with `start`, move that model as far as the number of labels warrants."""
    passes: list[Network] = []
    for index, features in enumerate(preset.passes):
        rows = start.passes[index].rows.tolist() if start else [ROW[feature] for feature in features]
        examples = collect(study(progress(lessons), preset, unfinished(passes, rows), detector, kb), rows)
        if not examples.sizes.any():
            raise EdlError("no labelled name has a candidate in this KB, so there is nothing to learn from")
        if start:
            steps = min(_STEPS, 20 + int(np.count_nonzero(examples.sizes)) // _REFIT_NAMES_A_STEP)
            passes.append(descend(start.passes[index], examples, steps, _REFIT_RATE))
        else:
            network = new_network(rows, preset.hidden, examples)
            passes.append(descend(network, examples, _STEPS, _RATE if preset.hidden else 5 * _RATE))
    return Model(preset.name, passes, _nil_share(examples, start.no_candidates if start else 0.5))


def unfinished(passes: list[Network], rows: list[int]) -> Ranker:
    """These passes, and then one that computes the features in `rows` and has learnt nothing."""
    zeros = np.zeros((1, len(rows)), np.float32)
    return Ranker([*passes, Network(np.array(rows, np.int32), zeros[0], zeros, zeros[:, 0], zeros[:, 0])])


def _nil_share(examples: Examples, expected: float) -> float:
    """Of the names whose entity is not among their candidates, the share that the KB really lacks."""
    lacking = ~examples.in_kb[examples.nil]
    return float((lacking.sum() + 50 * expected) / (len(lacking) + 50))
