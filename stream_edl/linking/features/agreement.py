"""How a name is written and used, and what sort of thing its candidate is."""

import numpy as np

from stream_edl.compiled import kernel
from stream_edl.kb import layout
from stream_edl.linking.candidates import Floats
from stream_edl.linking.features.group import Group, Scene, numbered
from stream_edl.mentions.composite import LEGAL_SUFFIXES
from stream_edl.text.kinds import Kind
from stream_edl.text.names import is_among, word_hashes, word_set
from stream_edl.text.shapes import ALL_CAPS, CAPITALISED, DIGIT, IN_ALL_CAPS, LINE_START, SENTENCE_START
from stream_edl.text.tokens import Tokens

MEANINGS = {
    # Of the name: each is a mean over its mentions.
    "tagged_person": "the tagger took the name for a person",
    "tagged_organisation": "the tagger took the name for an organisation",
    "tagged_place": "the tagger took the name for a place",
    "tagged_other": "the tagger took the name for something else",
    "as_a_place": "the name follows 'in' or the like, or is a dateline",
    "in_brackets": "the name stands alone in brackets",
    "by_a_score": "the name stands next to a small number",
    "by_a_contest": "the name stands next to 'beat', 'against' or the like",
    "after_article": "the name follows 'the'",
    "in_capitals": "the name is written as an acronym",
    "one_word": "the name is one word",
    "many_words": "the name is three words or more",
    "legal_suffix": "the name ends in a company suffix",
    "rare_name": "how rare the name's rarest word is",
    # Of the entity. The first six are in the order of Kind.
    "is_person": "it is a person",
    "is_organisation": "it is an organisation",
    "is_polity": "it is a country, region or town",
    "is_location": "it is a natural place",
    "is_facility": "it is a building or the like",
    "is_other": "it is of another type",
    "is_concept": "it is a common concept",
    "is_team": "it is a team",
    "is_work": "it is a creative work",
    "is_country": "it is a country",
    "is_company": "it is a company",
    "type_guessed": "its type is a guess",
    "has_article": "the KB has its article's words",
    # Of both.
    "type_agrees": "its type is the one that the tagger gave",
    "type_differs": "its type is not the one that the tagger gave",
    "case_agrees": "the KB has seen the name in this case",
    "seen_lower": "the KB has seen the name in lower case",
}
F = numbered(MEANINGS)
_OF_THE_NAME = F.is_person

# For each Kind, the tagger's feature that it agrees with.
_TAGGED = np.array([-1, F.tagged_person, F.tagged_organisation, *[F.tagged_place] * 3, *[F.tagged_other] * 2])
_LOCATIVES = word_set("in near across throughout outside northern southern eastern western central")
_CONTEST = word_set("v vs versus beat beats beating defeated defeats against drew")
_AFTER_DATELINE = word_set("( , : -")
_THE, _OPEN, _CLOSE = word_hashes(["the", "(", ")"])


@kernel
def _describe(tokens: Tokens, first: int, stop: int, kind: int, cues: Floats) -> None:
    """Add what one mention shows to its name's `cues`."""
    word, shape = tokens.word, tokens.shape
    before, after = max(first - 1, 0), min(stop, len(word) - 1)
    if shape[first] & LINE_START:
        before = first
    if shape[after] & LINE_START:
        after = stop - 1
    is_score = shape[after] & DIGIT != 0 and tokens.end[after] - tokens.start[after] < 4
    is_dateline = (
        shape[first] & SENTENCE_START != 0
        and shape[stop - 1] & ALL_CAPS != 0
        and tokens.end[stop - 1] - tokens.start[first] > 3
        and (is_among(word[after], _AFTER_DATELINE) or (shape[after] & DIGIT != 0 and not is_score))
    )
    if kind != Kind.UNKNOWN:
        cues[_TAGGED[kind]] += 1
    cues[F.as_a_place] += is_dateline or is_among(word[before], _LOCATIVES)
    cues[F.in_brackets] += word[before] == _OPEN and word[after] == _CLOSE
    cues[F.by_a_score] += is_score
    cues[F.by_a_contest] += is_among(word[before], _CONTEST) or is_among(word[after], _CONTEST)
    cues[F.after_article] += word[before] == _THE
    cues[F.legal_suffix] += stop - first > 1 and is_among(word[stop - 1], LEGAL_SUFFIXES)


@kernel
def _agreement(scene: Scene, out: Floats) -> None:
    tokens, spans, names, pool = scene.tokens, scene.spans, scene.names, scene.pool
    cues = np.zeros((len(names.lead), _OF_THE_NAME), np.float32)
    mentions = np.zeros(len(names.lead), np.float32)
    for mention, name in enumerate(names.name_of):
        _describe(tokens, spans[mention, 0] + 0, spans[mention, 1] + 0, spans[mention, 2] + 0, cues[name])
        mentions[name] += 1
    for name, lead in enumerate(names.lead):
        for cue in range(_OF_THE_NAME):
            cues[name, cue] /= mentions[name]
        first, stop = spans[lead, 0], spans[lead, 1]
        shape, is_short = tokens.shape[first], tokens.end[stop - 1] - tokens.start[first] < 6
        case = layout.SEEN_CAPITALISED if shape & CAPITALISED else layout.SEEN_LOWER
        if shape & ALL_CAPS and stop - first == 1 and is_short:
            is_telling = not shape & IN_ALL_CAPS
            case = layout.SEEN_UPPER if is_telling else layout.SEEN_UPPER | layout.SEEN_CAPITALISED
            cues[name, F.in_capitals] = is_telling
        cues[name, F.one_word], cues[name, F.many_words] = stop - first == 1, stop - first > 2
        for token in range(first, stop):
            is_unseen = scene.term[token] < 0 and tokens.end[token] - tokens.start[token] > 4
            cues[name, F.rare_name] = max(cues[name, F.rare_name], 1.0 if is_unseen else scene.idf[token])
        for c in range(pool.bounds[name], pool.bounds[name + 1]):
            for cue in range(_OF_THE_NAME):
                out[cue, c] = cues[name, cue]
            kind = scene.profiles[scene.profile_at[c] + layout.KIND]
            traits = scene.profiles[scene.profile_at[c] + layout.TRAITS]
            if kind != Kind.UNKNOWN:
                out[F.is_person + kind - 1, c] = 1
                tagged = cues[name, 0] + cues[name, 1] + cues[name, 2] + cues[name, 3]
                out[F.type_agrees, c] = cues[name, _TAGGED[kind]]
                out[F.type_differs, c] = tagged - cues[name, _TAGGED[kind]]
            out[F.is_concept, c] = kind == Kind.CONCEPT or traits & layout.IS_CONCEPT != 0
            out[F.is_team, c] = traits & layout.IS_TEAM != 0
            out[F.is_work, c] = traits & layout.IS_WORK != 0
            out[F.is_country, c] = traits & layout.IS_COUNTRY != 0
            out[F.is_company, c] = traits & layout.IS_COMPANY != 0
            out[F.type_guessed, c] = traits & layout.KIND_GUESSED != 0
            out[F.has_article, c] = traits & layout.HAS_TEXT != 0
            out[F.case_agrees, c] = pool.records[c]["flags"] & case != 0
            out[F.seen_lower, c] = pool.records[c]["flags"] & layout.SEEN_LOWER != 0


AGREEMENT = Group(MEANINGS, _agreement)
