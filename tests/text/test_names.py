import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_edl.text.characters import code_points
from stream_edl.text.names import fold, name_key, name_keys, word_hashes
from stream_edl.text.tokens import tokenize

LETTERS = st.text(st.characters(categories=["Lu", "Ll", "Nd", "Zs", "Po"], max_codepoint=0x1FFF))


@pytest.mark.parametrize(
    "names",
    [
        ("U.S.", "US"),
        ("Wal-Mart", "walmart"),
        ("Marks & Spencer", "Marks and Spencer"),
        ("Tromsø", "TROMSO"),
        ("Gießen", "Giessen"),
        ("Hawaiʻi", "Hawaii"),
    ],
)
def test_spellings_of_a_name_share_a_key(names):
    assert len(set(name_keys(names))) == 1


def test_different_names_have_different_keys():
    assert len(set(name_keys(["C", "C++", "C#", "ab", "ba", ""]))) == 6


def test_stored_hashes_never_change():
    assert name_keys(["U.S."]).tolist() == [1357785323007549675]


@given(LETTERS)
def test_a_key_depends_only_on_the_folded_range(name):
    within = name_key(code_points(f"x{name}y"), 1, len(name) + 1)
    assert set(name_keys([name, unicodedata.normalize("NFD", name), fold(name)]).tolist()) == {within}


def test_fold():
    assert fold(" Zoe\u0308\u00a0 O’Sh\u200bea–Łoś ") == "zoe o'shea-los"


def test_word_hashes_are_those_of_tokens():
    assert tokenize("Mr. MÜLLER’s").word.tolist() == word_hashes(["mr", "muller", "'s"]).tolist()
