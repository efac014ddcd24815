import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

TEXT = "Airbus hired Ilse Vantorre in Oslo on Monday."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "CITY", "pattern": "Oslo"}, {"label": "DATE", "pattern": "Monday"}]
    )
    nlp.add_pipe("stream_edl")
    return nlp


def test_alone_it_finds_and_links_names(nlp):
    doc = nlp(TEXT, disable=["entity_ruler"])
    assert [(ent.text, ent.kb_id_) for ent in doc.ents] == [
        ("Airbus", "Q67"),
        ("Ilse Vantorre", "NIL"),
        ("Oslo", "Q585"),
    ]
    assert doc.ents[1].label_ == "PER"
    assert doc.ents[0]._.stream_edl["entity"]["title"] == "Airbus"


def test_it_links_only_the_entities_of_an_earlier_component(nlp):
    assert [(ent.text, ent.label_, ent.kb_id_) for ent in nlp(TEXT).ents] == [
        ("Oslo", "CITY", "Q585"),
        ("Monday", "DATE", ""),
    ]


def test_an_earlier_component_that_found_nothing_is_believed(nlp):
    assert nlp("Airbus hired staff.").ents == ()


def test_its_documents_can_be_stored(nlp):
    stored = DocBin(docs=[nlp(TEXT)], store_user_data=True).to_bytes()
    (doc,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert doc.ents[0]._.stream_edl["entity"]["id"] == "Q585"


def test_empty_text(nlp):
    assert nlp("", disable=["entity_ruler"]).ents == ()


def test_other_pipelines_do_not_pay_for_the_linker():
    code = "import sys, stream_edl.spacy_component; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
