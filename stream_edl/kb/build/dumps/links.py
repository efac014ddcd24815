"""The links of a page: all of them, and those in the places that say more."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from stream_edl.kb.build.dumps.markup import GAP, all_at_once, unescaped, unstyled

_TARGET = r"\[\[([^\[\]{}<>|\n]+)"
LINK = re.compile(_TARGET + r"(?:\|([^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)?))?\]\]([a-z]*)")
"""Target, label, and the letters that join the label, as in `[[Kenya]]n`. Of nested links, the inner."""
TARGET = re.compile(_TARGET + r"[|\]]")
MEANING = re.compile(r"""(?:\n[*#]+ *(?:(?:[Tt]he|[Aa]n?) )?['"“]*|''')""" + _TARGET + r"[|\]]")
SEE_ALSO = re.compile(r"\n==+ *See [Aa]lso *==+(.*?)(?=\n==[^=]|\n\[\[[Cc]ategory:|\Z)", re.DOTALL)
TABLE = re.compile(r"\{\|(.*?)(?:\n *\|\}|\Z)", re.DOTALL)
SECTION = re.compile(f"#[^{GAP}]*")
LEADING_COLON = re.compile(f"{GAP} *:")
NAMESPACE = re.compile(r"(?i:(category)|file|image|media) ?:(.*)")


class Links(NamedTuple):
    """Each is listed once. An anchor is a text and a title."""

    titles: list[str]
    anchors: list[tuple[str, str]]
    categories: list[str]


def links(markup: str) -> Links:
    """Links to other namespaces and wikis may be among the titles. No article has those, so they drop out."""
    found = dict.fromkeys(LINK.findall(markup))
    targets = [link[0] for link in found]
    texts = unstyled([(label or target.lstrip(":")) + trail for target, label, trail in found])
    titles, anchors, categories = {}, {}, {}
    for target, title, text in zip(targets, titles_of(targets), texts, strict=True):
        if ":" in title and (namespace := NAMESPACE.match(title)):
            if namespace[1] and not target.lstrip().startswith(":"):
                categories[namespace[2]] = True
        elif title:
            titles[title] = True
            # The text of a link to a section names the section, and a template's text is not known here.
            if text and "#" not in target and "{{" not in text:
                anchors[text, title] = True
    return Links(list(titles), list(anchors), _titles(categories))


def titles_of(targets: Iterable[str]) -> list[str]:
    """The title of the page that each link leads to. It is empty for a section of the same page."""

    def pages(text: str) -> str:
        text = unescaped(unquote(text)).replace("_", " ").replace("\u200e", "").replace("\u200f", "")
        return LEADING_COLON.sub(GAP, SECTION.sub("", text))

    return [_capitalised(name) if name[:1].islower() else name for name in all_at_once(targets, pages)]


def _capitalised(name: str) -> str:
    initial = name[0].upper()
    return initial + name[1:] if len(initial) == 1 else name


def meanings(markup: str) -> list[str]:
    """What a disambiguation page lists: the links that open its items, or that are bold as the main one is.

    A later link in an item only describes the meaning, and those under "See also" have other names.
    """
    return _titles(MEANING.findall("\n" + SEE_ALSO.split(markup, 1)[0]))


def see_also(markup: str) -> list[str]:
    section = SEE_ALSO.search(markup)
    return _titles(TARGET.findall(section[1])) if section else []


def tables(markup: str) -> Iterator[list[str]]:
    """The titles in each table that links to more than one."""
    for table in TABLE.findall(markup):
        if len(titles := _titles(TARGET.findall(table))) > 1:
            yield titles


def _titles(targets: Iterable[str]) -> list[str]:
    titles = dict.fromkeys(titles_of(targets))
    return [title for title in titles if title and not (":" in title and NAMESPACE.match(title))]
