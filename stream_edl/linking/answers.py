"""The answers as events hold them: mentions, and the document's entities summed up."""

from operator import attrgetter

from stream_edl.events.documents import Mention, Subject
from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.reading import TYPE_NAMES, Reading
from stream_edl.text.names import fold

TITLE_WEIGHT = 2.0
HALF_WEIGHT_AT = 1000
"""Towards salience, a mention counts 1 at the start of the text, and half of that at this offset."""


def answer(
    reading: Reading, kept: list[list[int]], confidence: list[float], heads: list[int], kb: KnowledgeBase
) -> tuple[list[Mention], list[Mention], list[Subject]]:
    """The mentions of the text, those of the title, and the subjects. `kept` is as from `settle`."""
    whole, body = reading.whole, reading.body
    rows = [*{row for *_, row in kept if row >= 0}]
    entities = dict(zip(rows, kb.entities(rows), strict=True))
    in_text: list[Mention] = []
    in_title: list[Mention] = []
    subjects: dict[str, Subject] = {}
    for number, start, end, kind, row in kept:
        sure, type_name = confidence[number], TYPE_NAMES[kind]
        mention = Mention(start, end, whole[start:end], type_name, sure, None)
        if row >= 0:
            entity = mention.entity = entities[row]
            key, name = entity.id, entity.title
        else:
            first, last = reading.offsets[heads[number]].tolist()
            name = whole[first:last]
            key = mention.nil_key = "nil:" + fold(name)
        if start < body:
            weight = TITLE_WEIGHT
            in_title.append(mention)
        else:
            mention.start, mention.end = start - body, end - body
            weight = HALF_WEIGHT_AT / (HALF_WEIGHT_AT + start - body)
            in_text.append(mention)
        if subject := subjects.get(key):
            subject.count += 1
            subject.salience += weight
            if sure > subject.confidence:
                subject.confidence = sure
        else:
            subjects[key] = Subject(key, name, type_name, row >= 0, 1, sure, weight)
    ordered = sorted(subjects.values(), key=attrgetter("salience"), reverse=True)
    scale = 1000 / ordered[0].salience if ordered else 0
    for subject in ordered:
        subject.salience = int(subject.salience * scale + 0.5) / 1000
    return in_text, in_title, ordered
