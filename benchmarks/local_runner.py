"""Time the local daemon and replay against the linker alone.

    python benchmarks/local_runner.py [--rounds N] [--folder DIR] ARTICLES.jsonl...

Each round takes every article through a new, empty deployment, so no text repeats within one. All
topics are written and synced, in a temporary folder under DIR. Start-up is left out. It prints the
best round of each.
"""

import argparse
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from stream_edl import Linker
from stream_edl.events.topics import Topic
from stream_edl.ingest.sources import read_sources
from stream_edl.runtime.health import Monitor
from stream_edl.runtime.intake import to_record
from stream_edl.runtime.local.daemon import Daemon
from stream_edl.runtime.local.log import FileLog
from stream_edl.runtime.replay import ranges
from stream_edl.runtime.replay.replay import Request, replay
from stream_edl.runtime.stages import DEFAULT_ROLES, ROLES, Tools, warm_up, warm_up_tables


def link_alone(documents, linker, log):
    for document in documents:
        linker.stages(document)


def daemon(documents, linker, log):
    log.publish(map(to_record, documents))
    ended = Event()
    ended.set()
    with closing(Monitor(log.folder)) as monitor:
        Daemon(log, [ROLES[name] for name in DEFAULT_ROLES], Tools(linker), monitor).run(Event(), ended)


def replay_all(documents, linker, log):
    request = Request("", Topic.DOCUMENTS, "original", linker.versions)
    stretch = ranges.resolve(log, Topic.DOCUMENTS, None, None, {}, {})
    target = FileLog(log.folder, "again")
    list(replay(log, target, Tools(linker, replaying=True), request, stretch, target.state_dir))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", nargs="+")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder")
    arguments = parser.parse_args()
    documents = list(read_sources(arguments.articles))
    words = sum(len(document.text.split()) for document in documents)
    linker = Linker()
    warm_up(linker)
    warm_up_tables()
    times = {"linker alone": [], "daemon": [], "replay": []}
    for _ in range(arguments.rounds):
        with TemporaryDirectory(dir=arguments.folder) as folder:
            for name, path in zip(times, (link_alone, daemon, replay_all), strict=True):
                wall, cpu = time.perf_counter(), time.process_time()
                path(documents, linker, FileLog(Path(folder)))
                times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    print(f"{len(documents):,} articles, {words:,} words")
    print(f"{'':14}{'words/s':>10}{'ms each':>10}{'CPU ms':>10}")
    for name, rounds in times.items():
        wall, cpu = map(min, zip(*rounds, strict=True))
        each = 1000 / len(documents)
        print(f"{name:14}{words / wall:10,.0f}{wall * each:10.2f}{cpu * each:10.2f}")


if __name__ == "__main__":
    main()
