import json
import lzma

import pytest

from stream_edl.kb.build.builder import build
from stream_edl.kb.lookup import look_up
from stream_edl.kb.store import open_kb

ENTITIES = [
    {"title": "Velmora", "qid": "Q1", "description": "country in the north", "inlinks": 900, "languages": 40},
    {
        "title": "Tarn",
        "qid": "Q2",
        "description": "city in Velmora",
        "coordinates": [-12.5, 130.25],
        "aliases": ["Old Harbour", "it", "@tarn", "Tan"],
        "inlinks": 300,
        "languages": 20,
    },
    {"title": "William H. van Orsk Jr.", "instance_of": ["human"], "inlinks": 80, "categories": ["Rowers"]},
    {
        "title": "Jürgen Halm (rower)",
        "description": "Velmoran athlete",
        "inlinks": 9,
        "categories": ["Rowers"],
    },
    {"title": "Brindle Holdings, Inc.", "qid": "Q5", "description": "shipping company", "inlinks": 30},
    {"title": "Northern Ferry Workers Association", "instance_of": ["trade union"], "inlinks": 20},
    {"title": "Velmora national rugby team", "inlinks": 15},
    {"title": "Tarn Rovers F.C.", "instance_of": ["association football club"], "inlinks": 12},
    {"title": "Velmoran cuisine", "inlinks": 3},
    {"title": "Velmoran Navy", "inlinks": 3},
    {"title": "Tarn, Velmora", "inlinks": 7},
    {"title": "Ember", "languages": 3},
    {"title": "Ember (film)", "inlinks": 25},
    {"title": "Ember (band)", "inlinks": 40},
    {"title": "Tidal power", "inlinks": 50},
]
ANCHORS = [
    ("Tarn", "Tarn", 40),
    ("Tarn$", "Velmora", 99),
    ("the capital", "Tarn, Velmora", 2),
    ("the Capital", "Tarn", 3),
    ("tidal power", "Tidal power", 9),
    ("Tidal power", "Tidal power", 2),
    *[("It", entity["title"], 1) for entity in ENTITIES[:3]],
]


@pytest.fixture(scope="session")
def extract(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extract")
    files = {
        "entities.jsonl": map(json.dumps, ENTITIES),
        "anchors.tsv": ("\t".join(map(str, anchor)) for anchor in ANCHORS),
        "redirects.tsv": [
            "port tarn\tTarn",
            "Old Tarn\tport tarn",
            "Ring\tRound",
            "Round\tRing",
            "vel-mora\tTarn",
        ],
        "leads.jsonl": [json.dumps({"title": "Tarn", "text": "Tarn is a port with herring fleets."})],
        "links.jsonl": [json.dumps({"from": 1, "to": [0, 2]}), json.dumps({"from": 3, "to": [10]})],
        "tables.jsonl": ["[2, 3]", "[4]"],
    }
    for name, lines in files.items():
        (folder / f"{name}.xz").write_bytes(lzma.compress("\n".join(lines).encode()))
    return folder


@pytest.fixture(scope="session")
def small_kb(extract, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kb")
    build([extract], folder)
    return folder


@pytest.fixture
def kb(small_kb):
    return open_kb(small_kb)


@pytest.fixture
def titles():
    """A name's candidates in a knowledge base, by title."""
    return lambda kb, name: [meaning["title"] for meaning in look_up(kb, name)]


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write
