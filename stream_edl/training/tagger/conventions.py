"""Bringing labels from any source to this product's conventions."""

import re

from stream_edl.training.tagger.examples import LOC, MISC, NO_NAME, PER, UNLABELLED, Example
from stream_edl.training.tagger.grammar import phrases


def _any_of(*rules: str) -> str:
    found = sorted(set().union(*map(phrases, rules)), key=lambda phrase: (-len(phrase), phrase))
    return "(?:" + "|".join(map(re.escape, found)) + ")"


_TITLES = re.compile(rf"(?:{_any_of('title', 'office')}(?: |$))+")
_OFFICE_OF = re.compile(rf"{_any_of('office')} (?:of|for) ")
_OFFICES = phrases("office")
_NEVER_A_NAME = re.compile(rf"(?<![\w-]){_any_of('title', 'office', 'date_word')}(?!\w)")
_MAY_START_A_NAME = phrases("date_word") | {"General", "Major", "King", "Queen", "Prince", "Premier", "Miss"}
_ARTICLE = re.compile(r"[Tt]he (?=\w)")
_POSSESSIVE = re.compile(r" ?['’] ?s$")
_DEMONYM = re.compile(r".*(?:an|ish|ese|i|ch|ek|ss|ic|ine|iet|ern)s?$")
_CAPITAL_BEFORE = re.compile(r"[A-Z][\w'’]* $")


def has_job_title(name: str, types: int) -> bool:
    """Whether this is an office, or a person with a title. "General Motors" is neither."""
    is_office = name.rpartition(" ")[2] in _OFFICES or _OFFICE_OF.match(name)
    return bool(is_office or (types & PER and " " in name and _TITLES.match(name)))


def conform(example: Example) -> Example:
    """Cut titles, articles and possessive endings from the names, and let a demonym be MISC."""
    text = example.text
    spans = []
    if example.rest != NO_NAME:
        spans = [(*word.span(), NO_NAME) for word in _NEVER_A_NAME.finditer(text) if _stands_alone(word)]
    for start, end, types in example.spans:
        name = text[start:end]
        title = _TITLES.match(name)
        if title and types == PER and name[title.end() :][:1].isupper():
            spans.append((start, start + title.end(), NO_NAME))
            start += title.end()
        elif has_job_title(name, types):
            spans.append((start, end, UNLABELLED))
            spans += [(*word.span(), NO_NAME) for word in _NEVER_A_NAME.finditer(text, start, end)]
            continue
        elif _ARTICLE.match(name) and (name[0] == "t" or types & LOC):
            start += len("the ")
        if types in (PER, LOC) and (ending := _POSSESSIVE.search(name)):
            end -= len(ending[0])
        if start < end:
            spans.append((start, end, LOC | MISC if types == LOC and _DEMONYM.match(name) else types))
    return example._replace(spans=spans)


def _stands_alone(word: re.Match[str]) -> bool:
    """Or it may be part of a name that has no label, as in "Theresa May" and "General Motors"."""
    if word[0] in _OFFICES and word[0] not in _MAY_START_A_NAME:
        return True
    if _CAPITAL_BEFORE.search(word.string, max(0, word.start() - 20), word.start()):
        return False
    return not (word[0] in _MAY_START_A_NAME and word.string[word.end() : word.end() + 2].istitle())
