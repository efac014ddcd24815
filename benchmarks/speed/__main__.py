"""Print the speed table. Needs Linux, Java and spaCy's en_core_web_sm."""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import console, formats
from benchmarks.kafka import speed as kafka
from benchmarks.kafka.broker import Broker
from benchmarks.speed import paths, peers
from benchmarks.speed.texts import read_texts, save, words
from stream_edl.ingest.sources import read_sources

ROUNDS = 3
WARM_UP = 1500


class Table:
    def __init__(self, options):
        self.options, self.texts = options, read_texts(options.news, options.extract)
        self.others = self.texts.other[:WARM_UP]
        print("| Path | Result | Against spaCy's NER |\n|---|---|---|")
        with paths.one_core():
            nlp = peers.ner(options.spacy)
            self.baselines = {
                "articles": peers.rate(nlp, self.texts.articles[::6]),
                "headlines": peers.rate(nlp, self.texts.headlines),
                "other": peers.rate(nlp, self.texts.other[::200]),
            }
            if "linker" in options.only:
                self.baselines["long"] = paths.rate(nlp, self.texts.long[:1])
        for size, rate in self.baselines.items():
            self.row(f"spaCy's NER, {size}", f"{rate:,.0f} words/s")

    def row(self, path, result, times=""):
        print(f"| {path} | {result} | {times} |", flush=True)

    def rate(self, path, rate, size="articles"):
        self.row(path, f"{rate:,.0f} words/s", f"{rate / self.baselines[size]:.1f}×")

    def linker(self, folder):
        texts = self.texts
        with paths.one_core():
            sample = texts.articles[::12]
            whole_peer = peers.with_entity_linker(self.options.spacy, sample)
            self.rate("spaCy's NER and EntityLinker, articles", peers.rate(whole_peer, sample))
            for size in ("headlines", "articles", "long"):
                for state, others in (("cold", []), ("warm", self.others)):
                    rates = [
                        paths.rate(paths.warmed(others).link, getattr(texts, size)) for _ in range(ROUNDS)
                    ]
                    self.rate(f"`Linker`, {size}, {state}", median(rates), size)
            for preset in ("zju2015", "msr2012"):
                linker = paths.warmed(self.others, preset=preset)
                self.rate(f"`Linker`, {preset}, articles, warm", paths.rate(linker.link, texts.articles))
            self.rate("The spaCy component, articles", paths.component(texts.articles, self.others[:300]))

    def commands(self, folder):
        articles, out = self.texts.articles, folder / "out.jsonl"
        source, one = save(articles, folder / "in.jsonl"), save(articles[:1], folder / "one.jsonl")
        large = save(self.texts.other, folder / "large.jsonl")
        with paths.one_core():
            linking = median(paths.in_process(out, "link", source) for _ in range(ROUNDS))
            self.rate("`link`, articles, cold, less the start of Python", words(articles) / linking)
            self.rate(
                "`link`, other, all included",
                words(self.texts.other) / paths.whole_process("link", large),
                "other",
            )
            for name, arguments in (("eval", [out, out]), ("diff", [out, out])):
                taken = median(paths.in_process(folder / "report", name, *arguments) for _ in range(ROUNDS))
                self.rate(f"`{name}`, articles", words(articles) / taken)
        live, again = zip(
            *(paths.daemon_and_replay(articles, self.others) for _ in range(ROUNDS)), strict=True
        )
        self.rate("The local daemon, articles, warm", median(live))
        self.rate("Replay, articles, warm", median(again))
        self.row(
            "Start to first result", f"{median(paths.whole_process('link', one) for _ in range(5)):.2f} s"
        )
        self.row("`--help`", f"{median(paths.whole_process('--help') for _ in range(5)):.2f} s")

    def first_run(self, folder):
        self.row(
            "The very first run",
            f"{paths.first_run(save(self.texts.articles[:1], folder / 'one.jsonl')):.0f} s",
        )

    def console(self, folder):
        self.row(
            "`POST /link`, an article",
            "p50 {p50_ms} ms, p99 {p99_ms} ms".format(**console.post_link(self.texts.articles)),
        )
        for name, rate in console.client(self.texts.other, 2000).items():
            self.row(f"The client, {name.removesuffix('_per_second')}", f"{rate:,} events/s")
        for name, figures in console.console_under_load(self.texts.other, 250, 8).items():
            self.row(f"The daemon at 250 documents/s, console {name}", figures)
        for name, documents, _, _ in formats.time_formats(list(read_sources(map(str, self.options.news)))):
            self.row(f"Reading {name}", f"{documents:,.0f} documents/s")

    def kafka(self, folder):
        texts = self.texts.other
        count = len(texts) - kafka.WARM_UP
        with Broker(folder) as broker:
            one = kafka.throughput(broker, texts, count)
            self.rate("Kafka, other", one.words_per_second, "other")
            self.row("Kafka, CPU ms a document", one.cpu_ms)
            self.row("Kafka, memory in MB", one.memory_mb)
            delays = kafka.latency(broker, texts, one.documents_per_second / 2)
            self.row("Kafka latency at half of peak", f"p50 {delays.p50_ms} ms, p99 {delays.p99_ms} ms")
            two = kafka.throughput(broker, texts, count, workers=2)
            self.row("A second worker, CPU a document", f"{kafka.second_worker(one, two) - 1:+.0%}")

    def recovery(self, folder):
        with Broker(folder) as broker:
            self.row("Recovery of a million clusters", f"{kafka.recovery(broker):.0f} s")


def main():
    parts = ["linker", "commands", "first_run", "console", "kafka", "recovery"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("news", type=Path, nargs="+", help="JSON Lines with `title` and `text`.")
    parser.add_argument("--extract", type=Path, required=True, help="Its articles are the other text.")
    parser.add_argument("--spacy", default="en_core_web_sm", help="The baseline's name or folder.")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    table = Table(parser.parse_args())
    for part in table.options.only:
        with TemporaryDirectory() as folder:
            getattr(table, part)(Path(folder))


if __name__ == "__main__":
    main()
