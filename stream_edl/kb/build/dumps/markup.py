"""From wikitext to the markup that counts, and from that to plain text.

A full parser is too slow for a whole dump. Each pattern in this package starts with a literal, which `re`
finds quickly, and stops at the next opener of its own kind, so unclosed markup costs no more than closed.
"""

import html
import re
from operator import itemgetter

OPENING_LENGTH = 2500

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
STYLING = re.compile(r"''+|</?[A-Za-z][^<>]*>")
LINE_BREAK = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
GALLERY = re.compile(r"<gallery\b[^<]*")


def live_markup(wikitext: str) -> str:
    """Wikitext without comments, code and formulas, where brackets are not links, and without footnotes.

    Links in footnotes name publishers and archives, and would make those look popular.
    """
    return INERT.sub("", wikitext)


def unstyled(text: str) -> str:
    """A short piece of wikitext as it reads: no bold, italics, tags, entities or runs of spaces."""
    if "<" in text or "''" in text:
        text = STYLING.sub("", LINE_BREAK.sub(" ", text))
    return " ".join(html.unescape(text).split())


def opening_text(markup: str) -> str:
    """An article's prose from its first sentence on, up to `OPENING_LENGTH` characters."""
    prose = EXTERNAL_LINK.sub(r"\1", GALLERY.sub("", _outside_templates(markup, 2 * OPENING_LENGTH)))
    # Links to files go last, since their captions hold other links.
    prose = NOT_PROSE.sub("\n", "\n" + FILE_LINK.sub("", LINK.sub(itemgetter(1), prose)))
    text = "\n".join(filter(None, map(unstyled, prose.split("\n"))))
    return text if len(text) <= OPENING_LENGTH else text[:OPENING_LENGTH].rpartition(" ")[0]


def _outside_templates(markup: str, enough: int) -> str:
    """The first characters that are in no template and no table."""
    kept, awaited, start = [], [], 0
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
