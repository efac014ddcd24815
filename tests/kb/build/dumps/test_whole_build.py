"""From dump files to what a knowledge base answers."""

import bz2
import gzip
import json

import pytest

from stream_edl.errors import EdlError
from stream_edl.kb.build.builder import build
from stream_edl.kb.store import open_kb
from stream_edl.text.names import name_keys
from tests.kb.build.dumps.samples import dump, page

FIRST_PART = dump(
    page("Velmora", "Velmora may mean:\n* [[Velmora (river)]]\n* [[Velmora (band)]]\n{{disambiguation}}", 1),
    '<page><title>Velmora Harbour</title><ns>0</ns><id>2</id><redirect title="Port of Velmora"/></page>',
    page("Port of Velmora", "A port.", 3),
    page("Oskel", "Oskel may mean:\n* [[Velmora (band)]]\n{{A template that is not known by name}}", 8),
)
SECOND_PART = dump(
    page("Velmora ferry", "It docks at [[Velmora Harbour|the harbour]].", 4),
    page("Velmora: The Last Tide", "A film.", 5),
    page("Velmora (river)", "A river.", 6),
    page("Velmora (band)", "A band.", 7),
    page("Velmora talk", "A page in another namespace.", 9, ns=4),
)
PAGE_PROPS = b"INSERT INTO `page_props` VALUES (3,'wikibase_item','Q33',NULL),(8,'disambiguation','',NULL);\n"
ITEM = {
    "id": "Q55",
    "aliases": {"en": [{"value": "Final Ebb"}]},
    "sitelinks": {"enwiki": {"title": "Velmora: The Last Tide"}},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    files = {
        "pages-articles1.xml-p1p8.bz2": bz2.compress(FIRST_PART),
        "pages-articles2.xml": SECOND_PART,
        "index.txt.bz2": bz2.compress(b"600:1:Velmora\n"),
        "page_props.sql.gz": gzip.compress(PAGE_PROPS),
        "all.json.gz": gzip.compress(f"[\n{json.dumps(ITEM)}\n]\n".encode()),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    build([folder / name for name in files], folder / "kb")
    return folder


@pytest.fixture(scope="module")
def kb(folder):
    return open_kb(folder / "kb")


def anchors(kb, name):
    """For each entity that has this name, how many links call it so."""
    _, found = kb.candidates(name_keys([name]))
    return dict(zip(kb.ids(found["row"]), found["anchors"].tolist(), strict=True))


def test_only_articles_are_entities_whatever_their_titles(kb):
    titles = {entity.title for entity in kb.entities(list(range(kb.size)))}
    assert titles == {
        "Port of Velmora",
        "Velmora ferry",
        "Velmora: The Last Tide",
        "Velmora (river)",
        "Velmora (band)",
    }


def test_a_disambiguation_page_is_an_alias_of_its_meanings(kb):
    assert {"enwiki:Velmora (river)", "enwiki:Velmora (band)"} <= anchors(kb, "Velmora").keys()
    assert anchors(kb, "Oskel") == {"enwiki:Velmora (band)": 0}


def test_a_link_to_a_redirect_counts_for_its_target(kb):
    assert anchors(kb, "the harbour") == {"Q33": 1}
    assert anchors(kb, "Velmora Harbour") == {"Q33": 0}


def test_wikidata_gives_a_qid_and_aliases(kb):
    assert anchors(kb, "Final Ebb") == {"Q55": 0}


@pytest.mark.parametrize(
    ("content", "message"), [(FIRST_PART[:-40], "cut off"), (dump(), "nothing to build")]
)
def test_a_failed_build_leaves_the_old_kb(folder, kb, tmp_path, content, message):
    (tmp_path / "new.xml").write_bytes(content)
    with pytest.raises(EdlError, match=message):
        build([tmp_path / "new.xml"], folder / "kb")
    assert open_kb(folder / "kb").version == kb.version
