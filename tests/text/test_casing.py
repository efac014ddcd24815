from stream_edl.mentions.tagger import load_tagger
from stream_edl.text.casing import FORCED, TRULY_LOWER, true_case
from stream_edl.text.lexicon import look_up
from stream_edl.text.tokens import tokenize

LEXICON = load_tagger().lexicon


def flagged(text, flags):
    tokens = tokenize(text)
    casings, _ = true_case(tokens.word, tokens.shape, look_up(LEXICON, tokens.word))
    rows = zip(tokens.start, tokens.end, casings, strict=True)
    return [text[start:end] for start, end, casing in rows if casing & flags == flags]


def test_only_capitals_that_any_word_would_have_are_forced():
    assert flagged("Rain hit Oslo. NATO met.\nMILL SHUTS", FORCED) == ["Rain", "MILL", "SHUTS"]


def test_the_lexicon_tells_a_headlines_common_words():
    assert flagged("KENYA AND BRAZIL SIGN COFFEE DEAL", TRULY_LOWER) == ["AND", "SIGN", "COFFEE", "DEAL"]


def test_the_document_outweighs_the_lexicon():
    assert flagged("Coffee left. We met Mr Coffee.", FORCED | TRULY_LOWER) == ["We"]
    assert flagged("Turkey sold well, as turkey does.", FORCED | TRULY_LOWER) == ["Turkey"]
