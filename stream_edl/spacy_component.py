"""`nlp.add_pipe("stream_edl")`.

spaCy imports this module whenever it makes a pipeline, so the linker is imported only on use.
"""

from typing import Any, cast

import msgspec
from spacy.language import Language
from spacy.tokens import Doc
from spacy.tokens import Span as SpacySpan

from stream_edl.events.documents import Document, Mention, MentionType, Span
from stream_edl.mentions.labels import NOT_NAMES, kind_of

NIL = "NIL"
"""The `kb_id_` of a name that the knowledge base lacks, as in spaCy's own linker."""


class Component:
    """Sets `doc.ents`, each with `kb_id_`, and with `_.stream_edl`: its mention as a dictionary."""

    def __init__(self, use_ents: bool | None, **options: Any) -> None:
        from stream_edl.linking.linker import Linker

        self.linker = Linker(**options)
        self._use_ents = use_ents
        if not SpacySpan.has_extension("stream_edl"):
            SpacySpan.set_extension("stream_edl", default=None)

    def __call__(self, doc: Doc) -> Doc:
        use_ents = doc.has_annotation("ENT_IOB") if self._use_ents is None else self._use_ents
        doc.set_ents(self._link_given(doc) if use_ents else self._find_and_link(doc))
        return doc

    def _find_and_link(self, doc: Doc) -> list[SpacySpan]:
        """A name that is part of one of spaCy's tokens takes the whole token, if no other name has."""
        entities: list[SpacySpan] = []
        for mention in self.linker.link(doc.text).mentions:
            span = doc.char_span(mention.start, mention.end, mention.type, alignment_mode="expand")
            if span is not None and not (entities and span.start < entities[-1].end):
                entities.append(_linked(span, mention))
        return entities

    def _link_given(self, doc: Doc) -> list[SpacySpan]:
        """Entities keep their spans and labels. Dates and amounts are not names, and stay unlinked."""
        entities = list(doc.ents)
        names = {span.start_char: span for span in entities if span.label_.upper() not in NOT_NAMES}
        given = [Span(span.start_char, span.end_char, _type(span.label_)) for span in names.values()]
        for mention in self.linker.link(Document(id="spacy", text=doc.text, mentions=given)).mentions:
            if mention.start in names:
                _linked(names[mention.start], mention)
        return entities


def _type(label: str) -> MentionType | None:
    kind = kind_of(label)
    return cast(MentionType, kind.name) if kind else None


def _linked(span: SpacySpan, mention: Mention) -> SpacySpan:
    span.kb_id_ = mention.entity.id if mention.entity else NIL
    span._.stream_edl = msgspec.to_builtins(mention)
    return span


@Language.factory(
    "stream_edl",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
    default_config={"kb": "starter", "preset": "default", "model": None, "ner": None, "use_ents": None},
)
def make_component(
    nlp: Language, name: str, kb: str, preset: str, model: str | None, ner: str | None, use_ents: bool | None
) -> Component:
    """`use_ents` links an earlier component's entities. It is on by default if there is such a component."""
    return Component(use_ents, kb=kb, preset=preset, model=model, ner=ner)
