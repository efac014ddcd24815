"""Compare the links that the builder takes from XML dumps with those that mwparserfromhell finds.

python benchmarks/dump_links.py DUMP.xml.bz2... [--examples N]

Both sides give, for each page, its distinct titles, categories and anchors, outside footnotes.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import mwparserfromhell
from mwparserfromhell.nodes import Text, Wikilink

from stream_edl.kb.build.dumps.links import links
from stream_edl.kb.build.dumps.markup import live_markup
from stream_edl.kb.build.dumps.pages import OPENER, main_pages
from stream_edl.kb.build.dumps.splitting import parts

UNSEEN_TAGS = {"ref", "references", "includeonly"}


def scanned(wikitext):
    found = links(live_markup(wikitext))
    return {"titles": set(found.titles), "categories": set(found.categories), "anchors": set(found.anchors)}


def parsed(wikitext):
    found = {"titles": set(), "categories": set(), "anchors": set()}
    for link, following in _links(mwparserfromhell.parse(wikitext, skip_style_tags=True)):
        target = unquote(link.title.strip_code())
        title = _title(target.partition("#")[0].lstrip(": "))
        namespace, colon, name = title.partition(":")
        if link.title.filter_templates() or not title:
            continue
        if colon and namespace.strip().lower() in ("category", "file", "image", "media"):
            if namespace.strip().lower() == "category" and not target.lstrip().startswith(":"):
                found["categories"].add(_title(name))
            continue
        found["titles"].add(title)
        if "#" not in target and not (link.text and link.text.filter_templates()):
            label = mwparserfromhell.parse(re.sub("<br[^>]*>", " ", str(link.text or link.title).lstrip(":")))
            trail = re.match("[a-z]*", following.value)[0] if isinstance(following, Text) else ""
            if text := " ".join((re.sub("''+", "", label.strip_code()) + trail).split()):
                found["anchors"].add((text, title))
    return found


def _links(code):
    for node, following in zip(code.nodes, [*code.nodes[1:], None], strict=False):
        if isinstance(node, Wikilink):
            yield node, following
        if str(getattr(node, "tag", "")).lower() not in UNSEEN_TAGS:
            for child in node.__children__():
                yield from _links(child)


def _title(name):
    name = " ".join(re.sub("[\u200e\u200f]", "", name).replace("_", " ").split())
    return name if name.startswith("ß") else name[:1].upper() + name[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, nargs="+")
    parser.add_argument("--examples", type=int, default=0, help="pages whose differences to print")
    arguments = parser.parse_args()
    counts = Counter()
    batches = (batch for path in arguments.dumps for part in parts(path, OPENER) for batch in part.batches())
    for page in main_pages(batches):
        if page.redirect is not None:
            continue
        ours, theirs = scanned(page.wikitext), parsed(page.wikitext)
        counts.update(pages=1, differing=ours != theirs)
        for kind, own in ours.items():
            other = theirs[kind]
            counts.update({(kind, "both"): len(own & other), (kind, "ours"): len(own), kind: len(other)})
            if own != other and counts["differing"] <= arguments.examples:
                print(page.title, kind, "extra:", sorted(own - other)[:3], "missed:", sorted(other - own)[:3])
    print(f"{counts['pages']:,} pages, {counts['differing']:,} with any difference")
    for kind in ("titles", "categories", "anchors"):
        both = counts[kind, "both"]
        precision, recall = both / counts[kind, "ours"], both / counts[kind]
        print(f"{kind}: {counts[kind]:,} parsed, precision {precision:.5f}, recall {recall:.5f}")


if __name__ == "__main__":
    main()
