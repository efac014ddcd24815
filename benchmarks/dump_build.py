"""Measure the speed and the peak memory of `kb build` on generated dumps.

python benchmarks/dump_build.py REAL_DUMP.xml.bz2 --scratch DIR [--megabytes 50 2000]

The markup is real, so that it costs as much to unpack and to scan. Every title, link target and anchor is
invented, so their number grows with the dump. Generated dumps are kept in the scratch folder and used again.
"""

import argparse
import bz2
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape

import psutil

from stream_edl.kb.build.dumps.pages import OPENER, main_pages
from stream_edl.kb.build.dumps.splitting import parts

# Roughly the density of English Wikipedia: 7 million articles and 11 million redirects in 105 GB.
ARTICLES_PER_MB = 67
REDIRECTS_PER_ARTICLE = 1.6
MEAN_ARTICLE = 17_000
PAGES_PER_STREAM = 100
SYLLABLES = [
    consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in ("a", "e", "i", "o", "un", "ar")
]
LINK = re.compile(r"\[\[[^\[\]:]*\]\]")
CATEGORY = re.compile(r"\[\[Category:[^\]]*\]\]")


def word(number):
    letters = ""
    while number or len(letters) < 4:
        number, syllable = divmod(number, len(SYLLABLES))
        letters += SYLLABLES[syllable]
    return letters.capitalize()


def title(number):
    """About three titles share each last word."""
    return f"{word(number * 7919 % 5003)} {word(number // 3)}"


def page(name, number, text, target=None):
    redirect = f'<redirect title="{target}" />' if target else ""
    escaped = escape(text, {'"': "&quot;"})
    return (
        f"  <page>\n    <title>{name}</title>\n    <ns>0</ns>\n    <id>{number}</id>{redirect}\n"
        f"    <revision>\n      <text>{escaped}</text>\n    </revision>\n  </page>\n"
    )


def pages(wikitexts, articles):
    chance = random.Random(0)

    def link(_):
        # Half of the links go to popular pages, by Zipf's law, and half go anywhere.
        target = title(
            int(articles ** chance.random()) if chance.random() < 0.5 else chance.randrange(articles)
        )
        form = chance.random()
        if form < 0.7:
            return f"[[{target}]]"
        label = target.split()[1] if form < 0.9 else f"{word(chance.randrange(50))} {target.split()[1]}"
        return f"[[{target}|{label}]]"

    ids = count(1)
    for number in count():
        name, source = title(number), chance.choice(wikitexts)
        body = source[: source.find("\n\n", int(chance.expovariate(1 / MEAN_ARTICLE)))]
        categories = "\n".join([*CATEGORY.findall(source), f"[[Category:{word(number // 4)}]]"])
        yield page(name, next(ids), f"'''{name}''' {LINK.sub(link, body)}\n{categories}")
        for _ in range(int(REDIRECTS_PER_ARTICLE + chance.random())):
            yield page(f"{name} {word(chance.randrange(8000))}", next(ids), f"#REDIRECT [[{name}]]", name)


def generate(real_dump, path, megabytes):
    """Write a multistream dump with this much XML in it."""
    real = main_pages(batch for part in parts(real_dump, OPENER) for batch in part.batches())
    generated = pages([p.wikitext for p in real if p.redirect is None], megabytes * ARTICLES_PER_MB)
    unfinished, written = path.with_suffix(".part"), 0
    with unfinished.open("wb") as file:
        file.write(bz2.compress(b'<mediawiki xml:lang="en">\n'))
        while written < megabytes * 1e6:
            stream = "".join(next(generated) for _ in range(PAGES_PER_STREAM)).encode()
            written += len(stream)
            file.write(bz2.compress(stream))
        file.write(bz2.compress(b"</mediawiki>\n"))
    unfinished.rename(path)


def measure(dump, out):
    """CPU seconds, wall seconds and peak resident bytes, summed over the build's processes."""
    shutil.rmtree(out.with_name(f".{out.name}.building"), ignore_errors=True)
    cpu, started, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic(), 0
    build = psutil.Popen(
        [sys.executable, "-m", "stream_edl", "kb", "build", dump, "--out", out], stdout=subprocess.DEVNULL
    )
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(process.memory_info().rss for process in [build, *build.children(True)]))
        time.sleep(0.1)
    if build.returncode:
        sys.exit("The build failed.")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, time.monotonic() - started, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real_dump", type=Path)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[50, 2000])
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    for megabytes in [2, *arguments.megabytes]:
        dump, out = arguments.scratch / f"{megabytes}.xml.bz2", arguments.scratch / f"kb-{megabytes}"
        if not dump.exists():
            generate(arguments.real_dump, dump, megabytes)
        cpu, wall, peak = measure(dump, out)
        size = sum(file.stat().st_size for file in out.rglob("*"))
        note = " (a warm-up, which compiles the kernels)" if megabytes == 2 else ""
        print(
            f"{megabytes:,} MB of XML: {megabytes / cpu:.1f} MB per CPU-second, {cpu:.1f} s of CPU, "
            f"{wall:.1f} s, peak memory {peak / 1e9:.2f} GB, KB of {size / 1e6:,.0f} MB{note}",
            flush=True,
        )


if __name__ == "__main__":
    main()
