import pytest

from stream_edl.training.tagger.conventions import conform
from stream_edl.training.tagger.examples import LOC, MISC, NO_NAME, ORG, PER, UNLABELLED, Example


@pytest.mark.parametrize(
    ("name", "types", "expected"),
    [
        ("Prime Minister Ilse Vantorre", PER, [("Ilse Vantorre", PER)]),
        ("Vantorre' s", PER, [("Vantorre", PER)]),
        ("the Velmora Trust", ORG, [("Velmora Trust", ORG)]),
        ("The Velmora Post", ORG, [("The Velmora Post", ORG)]),
        ("General Gutterworks", ORG, [("General Gutterworks", ORG)]),
        ("Velmoran", LOC, [("Velmoran", LOC | MISC)]),
    ],
)
def test_labels_are_brought_to_the_conventions(name, types, expected):
    spans = conform(Example(name, [(0, len(name), types)])).spans
    assert [(name[start:end], types) for start, end, types in spans if types != NO_NAME] == expected


def test_an_office_is_no_name_but_its_demonym_may_be():
    spans = conform(Example("Velmoran President", [(0, 18, MISC)])).spans
    assert spans == [(0, 18, UNLABELLED), (9, 18, NO_NAME)]
