import pytest

from benchmarks.dump_links import parsed, scanned
from stream_edl.kb.build.dumps.coordinates import coordinates
from stream_edl.kb.build.dumps.markup import OPENING_LENGTH, opening_text
from tests.kb.build.dumps.samples import dump, page, records

ARTICLE = """{{Short description|Harbour town in ''Oskel''}}
{{Infobox_settlement <!-- see [[Hidden page]] -->
| leader = [[Ilse Vantorre|Vantorre]] {{small|([[tide Party]])}}
| coordinates = {{coord|12|30|N|4|15|W|type:city}}
}}
[[File:Quay.jpg|thumb|The [[Old_Quay]] [https://example.org at dawn]]]
'''Velmora''' is an [[Oskel]]ian [[port]] town.<ref name="a">[[Daily Gull]]</ref> It builds
[[Ferry|''fast'' ferries]]<ref name="a"/> for [[Tarn &amp; Sons]] and [[Caf%C3%A9 Lune|a café]].
{{disambiguation needed}}<nowiki>[[Not a link]]</nowiki> <math>[[1]]</math>
== History ==
{{Main|History of Velmora|Salt trade#Velmora|l1=History}}
See [[#Trade|below]], [[Oskel#Coast|the coast]], [[:Category:Ports]] and
[[Oskel]]ian [[Velmora: The Last Tide]].
{| class="wikitable"
| [[Lowfen]] || [[Harrow Bay|Harrow<br/>Bay]]
|}
== See also ==
* [[List of ports]]
== Links ==
[[Category:Towns in Oskel|Velmora]] [[category:ports]]
"""


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    return records(tmp_path_factory.mktemp("article"), dump(page("Velmora", ARTICLE, 3)))


def test_links_are_those_that_a_full_parser_finds():
    assert scanned(ARTICLE) == parsed(ARTICLE)


def test_anchors_count_once_a_page(article):
    assert [(row["text"], row["target"]) for row in article["ANCHORS"]] == [
        ("Vantorre", "Ilse Vantorre"),
        ("tide Party", "Tide Party"),
        ("Old_Quay", "Old Quay"),
        ("Oskelian", "Oskel"),
        ("port", "Port"),
        ("fast ferries", "Ferry"),
        ("Tarn & Sons", "Tarn & Sons"),
        ("a café", "Café Lune"),
        ("Velmora: The Last Tide", "Velmora: The Last Tide"),
        ("Lowfen", "Lowfen"),
        ("Harrow Bay", "Harrow Bay"),
        ("List of ports", "List of ports"),
    ]


def test_facts_of_an_article(article):
    assert article["PAGES"] == [
        {
            "title": "Velmora",
            "page_id": 3,
            "disambiguation": False,
            "description": "Harbour town in Oskel",
            "categories": ["Towns in Oskel", "Ports"],
            "topics": ["History of Velmora", "Salt trade", "List of ports"],
            "types": ["settlement"],
            "latitude": 12.5,
            "longitude": -4.25,
        }
    ]
    assert [row["title"] for row in article["TABLES"]] == ["Lowfen", "Harrow Bay"]
    opening = (
        "Velmora is an Oskelian port town. It builds\nfast ferries for Tarn & Sons and a café.\nSee below"
    )
    assert article["TEXTS"][0]["text"].startswith(opening)


@pytest.mark.parametrize(
    "mark", ["{{Disambiguation|geo}}", "{{ hndis |Velmora}}", "{{Surname}}", "__DISAMBIG__"]
)
def test_a_disambiguation_page_gives_only_its_meanings(tmp_path, mark):
    text = f"""'''[[Velmora]]''' is a town in [[Oskel]]. It may also mean:
* [[Velmora (river)]], in [[Lowfen]]
** ''[[Velmora (album)|Velmora]]''
* Velmora, a ship in [[The Last Tide]]
==See also==
* [[Belmora]]
{mark}"""
    rows = records(tmp_path, dump(page("Velmoras", text)))
    assert [row["target"] for row in rows["LINKS"]] == ["Velmora", "Velmora (river)", "Velmora (album)"]
    assert rows["PAGES"][0]["disambiguation"]
    assert not rows["ANCHORS"]


def test_redirects_and_other_namespaces_are_not_pages(tmp_path):
    pages = page("Quay", "#redirect [[velmora_Port#Quay]]"), page("Ports", "A [[list]].", ns=14)
    assert records(tmp_path, dump(*pages)) == {
        "REDIRECTS": [{"title": "Quay", "target": "Velmora Port", "to_section": True}]
    }


@pytest.mark.parametrize(
    ("markup", "point"),
    [
        ("{{Coord|1|2}} {{coord|-33.5|151.25|region:AU|display=inline,title}}", (-33.5, 151.25)),
        ("{{coord|0|30|36|S|10.5|E|display=it}}", (-0.51, 10.5)),
        ("{{coord|10|30||N|20|||W|display=title}}", (10.5, -20)),
        ("|latd=10 |latm=30 |latNS=S\n|longd=20 |longm=15 |longEW=W", (-10.5, -20.25)),
        ("| lat_deg = 10 | lat_min = 30\n| lon_deg = 20 | lon_dir = W", (10.5, -20)),
        ("| latitude = 57.5\n| longitude = -2.25", (57.5, -2.25)),
        ("The wreck lies at {{coord|10|20}}.", None),
        ("{{coord|10|N|20|E|globe:moon|display=title}}", None),
        ("{{coord|100|20|display=title}}", None),
        ("{{coord|nan|inf|display=title}}", None),
        ("{{coord|display=title}}", None),
        ("| latd = 10 | longd = ", None),
    ],
)
def test_coordinates(markup, point):
    assert coordinates(markup) == (point and pytest.approx(point))


def test_opening_text_survives_a_table_left_open_in_a_template():
    text = opening_text("{{Infobox\n{| \n| cell }} " + "word " * 9000)
    assert OPENING_LENGTH - 10 < len(text) <= OPENING_LENGTH
    assert set(text.split()) == {"word"}


@pytest.mark.parametrize(
    "opener",
    [
        "[[a|",
        "[[",
        "{{",
        "{|",
        "<ref>",
        "<ref ",
        "<!--",
        "{{main|",
        "{{coord|",
        "\n==See also==",
        "'",
        "\n*",
        "=",
    ],
)
def test_a_page_of_markup_that_never_closes_is_read(tmp_path, opener):
    rows = records(tmp_path, dump(page("Velmora", "[[Oskel]]\n" + opener * 30_000)))
    assert rows["LINKS"] == [{"source": "Velmora", "target": "Oskel"}]
