"""Query mode (MSR 2): one answer for a target name, out of all that the document's analysis found."""

import re
from collections import Counter

from stream_edl.events.documents import Mention, Span
from stream_edl.text.names import fold

IDENTICAL, INSIDE_A_FORM, AROUND_A_FORM = 3, 2, 1


def best_match(name: str, mentions: list[Mention]) -> Mention | None:
    """Rank the answers by how their surface forms match the name, and then by how often."""
    target = _words(name)
    matches = [(match, mention) for mention in mentions if (match := _match(target, _words(mention.text)))]
    counts = Counter((match, mention.entity or mention.nil_key) for match, mention in matches)
    if not matches:
        return None
    return max(matches, key=lambda pair: (pair[0], counts[pair[0], pair[1].entity or pair[1].nil_key]))[1]


def force(name: str, text: str, mentions: list[Mention]) -> tuple[str, list[Span]]:
    """The text and spans for the second pass, in which the name must be a surface form.

    A name that the text lacks is put after it. The name's span comes last.
    """
    pattern = r"\s+".join(map(re.escape, name.split()))
    found = re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)
    start, end = found.span() if found else (len(text) + 1, len(text) + 1 + len(name))
    others = [Span(other.start, other.end, other.type) for other in mentions]
    spans = [span for span in others if span.end <= start or end <= span.start]
    return text if found else f"{text}\n{name}", [*spans, Span(start, end)]


def _words(name: str) -> str:
    return " " + " ".join(re.findall(r"\w+", fold(name).replace(".", ""))) + " "


def _match(target: str, form: str) -> int:
    if target == form:
        return IDENTICAL
    return INSIDE_A_FORM if target in form else AROUND_A_FORM if form in target else 0
