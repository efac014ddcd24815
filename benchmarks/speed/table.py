"""The table's rows. A machine's speed drifts, so the baseline is timed again beside each measurement."""

from statistics import mean, median

from benchmarks.speed import paths, peers

ROUNDS = 3


def spread(values, form="{:,.0f}"):
    """The median, and the range in brackets."""
    middle, low, high = (form.format(pick(values)) for pick in (median, min, max))
    return f"{middle} ({low} to {high})"


class Table:
    def __init__(self, model, texts):
        with paths.one_core():
            self._ner = peers.ner(model)
        self._samples = {
            "headlines": texts.headlines,
            "articles": texts.articles[::20],
            "long": [" ".join(texts.long[0].split(" ")[:25_000])],
            "passages": texts.passages[::450],
        }
        self._baselines = {size: [] for size in self._samples}
        print("| Path | Result | Times spaCy's NER |\n|---|---|---|")

    def row(self, path, result, times=""):
        print(f"| {path} | {result} | {times} |", flush=True)

    def rate(self, path, size, measure):
        """`measure` gives words a second, on text of this size."""
        rates, times, before = [], [], self._baseline(size)
        for _ in range(ROUNDS):
            rates.append(measure())
            after = self._baseline(size)
            times.append(rates[-1] / mean((before, after)))
            before = after
        self.row(f"{path}, {size}", f"{median(rates):,.0f} words/s", spread(times, "{:.1f}"))

    def figure(self, path, measure, form):
        self.row(path, spread([measure() for _ in range(ROUNDS)], form))

    def close(self):
        for size, rates in self._baselines.items():
            if rates:
                self.row(f"spaCy's NER, {size}", f"{spread(rates)} words/s")

    def _baseline(self, size):
        with paths.one_core():
            self._baselines[size].append(peers.rate(self._ner, self._samples[size]))
        return self._baselines[size][-1]
