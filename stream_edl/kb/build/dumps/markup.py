"""From wikitext to the markup that counts, and from that to plain text.

A full parser is too slow for a whole dump. Each pattern in this package starts with a literal, which `re`
finds quickly, and stops at the next opener of its own kind, so unclosed markup costs no more than closed.
"""

import html
import re
from collections.abc import Callable, Iterable
from operator import itemgetter

OPENING_LENGTH = 2500
GAP = "\ud800"
"""A lone surrogate, which no XML, entity or percent escape can produce."""

_HIDDEN = "ref|references|nowiki|pre|math|chem|ce|source|syntaxhighlight|score|timeline|graph|includeonly"
INERT = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|((?i:{_HIDDEN}))\b[^<>]*+>(?:(?<=/>)|(?>[^<]*(?:<(?!/?\1\b)[^<]*)*)</\1\s*>))",
    re.DOTALL,
)
CLOSERS = {"{{": "}}", "{|": "|}"}
NESTING = re.compile(r"\{\{|\}\}|\{\||\|\}(?!\})")
LINK = re.compile(r"\[\[(?!(?i:file|image|category) *:)(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
EXTERNAL_LINK = re.compile(r"\[(?:https?:)?//[^\s\[\]]*+([^\[\]]*)\]")
FILE_LINK = re.compile(r"\[\[(?>[^\[\]]+|\[[^\[\]]*\])*\]\]")
NOT_PROSE = re.compile(r"\n(?:[=:|!][^\n]*|[*#;]+|__[A-Z]+__)")
ENTITY = re.compile(r"&#?\w{1,32};")
QUOTES = re.compile("''+")
TAG = re.compile(rf"</?[A-Za-z][^<>{GAP}]*>")
LINE_BREAK = re.compile(rf"<[Bb][Rr]\b[^<>{GAP}]*>")
GALLERY = re.compile(r"<gallery\b[^<]*")


def live_markup(wikitext: str) -> str:
    """Wikitext without comments, code and formulas, where brackets are not links, and without footnotes.

    Links in footnotes name publishers and archives, and would make those look popular.
    """
    return INERT.sub("", wikitext)


def unstyled(texts: Iterable[str]) -> list[str]:
    """Short pieces of wikitext as they read: no bold, italics, tags, entities or runs of spaces."""
    return all_at_once(texts, lambda text: unescaped(TAG.sub("", LINE_BREAK.sub(" ", QUOTES.sub("", text)))))


def unescaped(text: str) -> str:
    """MediaWiki needs an entity's semicolon, where HTML would find one in "cut&copy"."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def all_at_once(texts: Iterable[str], change: Callable[[str], str]) -> list[str]:
    """Change each text and tidy its spaces. One call for a page is far quicker than one for each link.

    `change` sees one string with `GAP` before each text, and must leave those alone.
    """
    words = change(GAP.join(["", *texts])).split()
    return " ".join(words).replace(" " + GAP, GAP).replace(GAP + " ", GAP).split(GAP)[1:]


def opening_text(markup: str) -> str:
    """An article's prose from its first sentence on, up to `OPENING_LENGTH` characters."""
    prose = EXTERNAL_LINK.sub(r"\1", GALLERY.sub("", _outside_templates(markup, 2 * OPENING_LENGTH)))
    # Links to files go last, since their captions hold other links.
    prose = NOT_PROSE.sub("\n", "\n" + FILE_LINK.sub("", LINK.sub(itemgetter(1), prose)))
    text = "\n".join(filter(None, unstyled(prose.split("\n"))))
    return text if len(text) <= OPENING_LENGTH else text[:OPENING_LENGTH].rpartition(" ")[0]


def _outside_templates(markup: str, enough: int) -> str:
    """The first characters that are in no template and no table."""
    awaited: list[str] = []
    kept, start = [], 0
    for bracket in NESTING.finditer(markup):
        if not awaited:
            kept.append(markup[start : min(bracket.start(), start + enough)])
            enough -= len(kept[-1])
            if enough <= 0:
                break
        if bracket[0] in CLOSERS:
            awaited.append(CLOSERS[bracket[0]])
        elif bracket[0] in awaited[-2:]:  # A template may open a table and leave it open.
            while awaited.pop() != bracket[0]:
                pass
        start = bracket.end()
    if not awaited:
        kept.append(markup[start : start + enough])
    return "".join(kept)
