import bz2
import gzip
import json
import lzma

import pytest

from stream_edl.errors import EdlError
from tests.kb.build.dumps.samples import dump, page, records

PAGE_PROPS = (
    b"-- MariaDB dump\nCREATE TABLE `page_props` (\n`pp_page` int(10)\n);\nINSERT INTO `page_props` VALUES "
    b"(3,'defaultsort','It\\'s (9,\\'wikibase_item\\',\\'Q9\\')',NULL),(3,'wikibase_item','Q33',NULL),\n"
    b"(3,'wikibase-shortdesc','Oskel\\'s caf\xc3\xa9 town',NULL),"
    b"(4,'disambiguation','',NULL),(5,'page_image','\xff.jpg',NULL);\n-- Dump completed\n"
)


def claim(value, rank="normal"):
    return {"rank": rank, "mainsnak": {"datavalue": {"value": value}}}


def place(latitude, globe="Q2"):
    return {"latitude": latitude, "longitude": 5, "globe": f"http://www.wikidata.org/entity/{globe}"}


ITEMS = [
    {
        "id": "Q33",
        "labels": {"mul": {"value": "Velmora"}, "de": {"value": "Welmora"}},
        "descriptions": {"en": {"value": "harbour town"}},
        "aliases": {"en": [{"value": "Old Velmora"}]},
        "claims": {
            "P31": [claim({"numeric-id": 7}), claim({"id": "Q8"}, "deprecated"), {"mainsnak": {}}],
            "P625": [claim(place(1, "Q405"), "preferred"), claim(place(2)), claim(place(3), "preferred")],
        },
        "sitelinks": {
            site: {"title": "Velmora (town)"} for site in ("enwiki", "dewiki", "commonswiki", "enwikinews")
        },
    },
    {"id": "Q7", "labels": {"en": {"value": "town"}}, "aliases": [], "claims": [], "sitelinks": []},
    {"id": "Q40", "labels": {"en": {"value": "A paper"}}, "claims": {"P31": [claim({"id": "Q41"})]}},
    {"id": "Q42", "sitelinks": {"enwiki": {"title": "Category:Towns"}}},
    {"id": "P31", "labels": {"en": {"value": "instance of"}}},
]
WIKIDATA = ("[\n" + ",\n".join(map(json.dumps, ITEMS)) + "\n]\n").encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_page_props(tmp_path, pack):
    assert records(tmp_path, pack(PAGE_PROPS))["PAGE_PROPS"] == [
        {"page_id": 3, "qid": "Q33", "disambiguation": False, "description": None},
        {"page_id": 3, "qid": None, "disambiguation": False, "description": "Oskel's café town"},
        {"page_id": 4, "qid": None, "disambiguation": True, "description": None},
    ]


@pytest.mark.parametrize(
    "content", [WIKIDATA, bz2.compress(WIKIDATA), WIKIDATA[2:-2]], ids=["plain", "bz2", "bare"]
)
def test_wikidata(tmp_path, content):
    town, kind = records(tmp_path, content)["ITEMS"]
    assert town == {
        "qid": "Q33",
        "title": "Velmora (town)",
        "label": "Velmora",
        "description": "harbour town",
        "aliases": ["Old Velmora"],
        "instance_of": ["Q7"],
        "latitude": 3,
        "longitude": 5,
        "languages": 2,
    }
    assert (kind["qid"], kind["title"], kind["label"]) == ("Q7", None, "town")


def test_a_multistream_index_is_accepted_and_not_needed(tmp_path):
    assert records(tmp_path, bz2.compress(b"600:10:Velmora\n600:12:Velmora: The Last Tide\n")) == {}


TOWN = page("Velmora", "A town.")
BAD_FILES = [
    (b"", "it is empty"),
    (bz2.compress(b""), "it is empty"),
    (b"<html><body>404 Not Found</body></html>", "it is not pages-articles XML"),
    (b'[{"id": "acme", "name": "Acme"}]', "must end in .csv"),
    (lzma.compress(dump(TOWN)), "packed by bzip2 or gzip"),
    (gzip.compress(dump(TOWN))[:-8] + bytes(8), "damaged"),
    (dump(TOWN).replace(b'"en"', b'"de"'), "language is 'de'"),
    (dump(TOWN.replace("<text>A town.</text>", '<text bytes="7" id="12" />')), "stub dump"),
    (dump(TOWN.replace("<ns>0</ns>", "")), "no <ns>"),
    (dump(TOWN[:70], TOWN), "damaged at the page that starts '<title>Velmora"),
    (dump(TOWN, TOWN[20:]), "the page after it has no start"),
    (PAGE_PROPS.replace(b"page_props", b"redirect"), "the table `redirect`"),
    (b"-- Host: db1    Database: dewiki\n" + PAGE_PROPS, "it is of dewiki"),
    (PAGE_PROPS[:-30], "cut off inside a statement"),
    (WIKIDATA[:-20], "cut off inside the line"),
    (WIKIDATA.replace(b'"town"', b"town"), "cannot be read at the line"),
]


@pytest.mark.parametrize(("content", "message"), BAD_FILES, ids=[message for _, message in BAD_FILES])
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, message):
    with pytest.raises(EdlError, match=f"{tmp_path / 'dump'}: .*{message}"):
        records(tmp_path, content)
