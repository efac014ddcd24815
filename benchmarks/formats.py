"""Time the readers alone, with no linking.

    python benchmarks/formats.py NEWS.jsonl...

The articles are saved as JSON Lines, CSV, web pages with menus and boxes, RSS feeds with HTML
content, and NITF. Each is read once to load its libraries, and then timed in CPU time.
"""

import argparse
import csv
import json
import time
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from stream_edl.events.documents import Document
from stream_edl.ingest.sources import read_sources

ITEMS_A_FEED = 25


def paragraphs(article):
    return "".join(f"<p>{escape(line)}</p>" for line in article.text.splitlines() if line.strip())


def save_jsonl(articles, folder):
    records = (json.dumps({"id": each.id, "title": each.title, "text": each.text}) for each in articles)
    (folder / "news.jsonl").write_text("\n".join(records), "utf-8")


def save_csv(articles, folder):
    with (folder / "news.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "title", "text"), *((a.id, a.title, a.text) for a in articles)])


def save_pages(articles, folder):
    links = "".join(
        f'<li><a href="/{n}">{escape(a.title or "")}</a></li>' for n, a in enumerate(articles[:60])
    )
    for number, article in enumerate(articles):
        title = escape(article.title or "")
        (folder / f"{number}.html").write_text(
            f"<html><head><title>{title} | News</title><script>{'let a = 1;' * 5000}</script></head><body>"
            f"<nav><ul>{links}</ul></nav><article><h1>{title}</h1>{paragraphs(article)}</article>"
            f'<div class="c2"><ul>{links}</ul></div></body></html>',
            "utf-8",
        )


def save_feeds(articles, folder):
    items = [
        f"<item><guid>{escape(each.id)}</guid><title>{escape(each.title or '')}</title>"
        f"<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>"
        f"<description>{escape(paragraphs(each))}</description></item>"
        for each in articles
    ]
    for start in range(0, len(items), ITEMS_A_FEED):
        channel = "".join(items[start : start + ITEMS_A_FEED])
        (folder / f"{start}.rss").write_text(
            f'<rss version="2.0"><channel>{channel}</channel></rss>', "utf-8"
        )


def save_nitf(articles, folder):
    for number, article in enumerate(articles):
        head = f"<head><title>{escape(article.title or '')}</title></head>"
        body = f"<body><body.content>{paragraphs(article)}</body.content></body>"
        (folder / f"{number}.xml").write_text(f"<nitf>{head}{body}</nitf>", "utf-8")


FORMATS = {
    "JSON Lines": save_jsonl,
    "CSV": save_csv,
    "HTML pages": save_pages,
    "RSS": save_feeds,
    "NITF": save_nitf,
}


def time_formats(articles):
    """For each format: documents a second, words a second, and words read over words saved."""
    saved = sum(len(article.text.split()) for article in articles)
    for name, save in FORMATS.items():
        with TemporaryDirectory() as folder:
            save(articles, Path(folder))
            next(read_sources([folder]))
            started = time.process_time()
            documents = [item for item in read_sources([folder]) if isinstance(item, Document)]
            seconds = time.process_time() - started
        words = sum(len(document.text.split()) for document in documents)
        yield name, len(documents) / seconds, words / seconds, words / saved


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("news", nargs="+")
    articles = [item for item in read_sources(parser.parse_args().news) if isinstance(item, Document)]
    print(f"{'format':12} {'documents/s':>12} {'words/s':>12} {'words kept':>11}")
    for name, documents, words, kept in time_formats(articles):
        print(f"{name:12} {documents:12,.0f} {words:12,.0f} {kept:11.2%}")


if __name__ == "__main__":
    main()
