import json

import pytest

from stream_edl.ingest.documents import parse_document

NITF = """<nitf><head><docdata {status}><doc-id id-string="77" regsrc="PLOUGH"/><du-key key="k" version="2"/>
<date.issue norm="20240305T100000Z"/><date.release norm="20240306T100000Z"/></docdata></head>
<body><body.head><hedline><hl1>Vote in
  Oslo</hl1></hedline></body.head><body.content><p><org>Airbus</org> hired
  Zoë.</p><hl2>Later</hl2><media><media-caption>Iceland</media-caption></media></body.content></body></nitf>"""


def news_item(guid="urn:a", status="usable", embargo="", content=None):
    content = content or f"<inlineXML>{NITF.format(status='')}</inlineXML>"
    return f"""<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="{guid}" version="3">
    <itemMeta><provider qcode="nprov:PLOUGH"/><versionCreated>2024-03-05T10:00:00Z</versionCreated>
    {embargo}<pubStatus qcode="stat:{status}"/></itemMeta><contentSet>{content}</contentSet></newsItem>"""


def test_nitf(read):
    (story,) = read("a.xml", NITF.format(status='management-status="embargoed"'))
    assert (story.id, story.revision, story.status) == ("PLOUGH:77", 2, "usable")
    assert (story.title, story.text) == ("Vote in Oslo", "Airbus hired Zoë.\n\nLater")
    assert (story.published, story.embargo) == ("2024-03-05T10:00:00Z", "2024-03-06T10:00:00Z")


def test_nitf_cancels_itself_or_another(read):
    assert read("a.xml", NITF.format(status='management-status="canceled"'))[0].status == "withdrawn"
    notice = NITF.format(status='management-doc-idref="76" management-idref-status="canceled"')
    assert [(d.id, d.status) for d in read("a.xml", notice)] == [
        ("PLOUGH:77", "usable"),
        ("PLOUGH:76", "withdrawn"),
    ]


def test_a_news_message(read):
    items = [
        news_item("urn:a", embargo="<embargoed>2024-03-07T12:00:00Z</embargoed>"),
        '<newsItem guid="skeleton"/>',
        news_item("urn:b", "canceled", content=" "),
        news_item("urn:c", embargo="<embargoed/>", content="<inlineData>Oslo voted.</inlineData>"),
    ]
    first, skeleton, second, third = read(
        "a", f"<newsMessage><itemSet>{''.join(items)}</itemSet></newsMessage>"
    )
    assert (first.id, first.revision, first.embargo) == ("urn:a", 3, "2024-03-07T12:00:00Z")
    assert (first.title, first.text) == ("Vote in Oslo", "Airbus hired Zoë.\n\nLater")
    assert "skeleton" in skeleton.cause
    assert (second.id, second.status) == ("urn:b", "withdrawn")
    assert (third.text, third.meta["embargoed"]) == ("Oslo voted.", True)


def test_broken_xml_names_the_line(read):
    assert "line 2" in read("a.xml", "<nitf>\n<body></nitf>")[0].cause


def ninjs(**fields):
    return parse_document(json.dumps({"uri": "urn:a"} | fields).encode())


TIME = "2024-03-07T12:00:00Z"
BODY = "<p>A &amp; B</p><p>Oslo</p>"


@pytest.mark.parametrize(
    "fields",
    [
        {"headline": "Vote", "body_text": "A & B Oslo", "body_xhtml": BODY, "embargoed": TIME},
        {
            "headlines": [{"value": "Vote"}],
            "bodies": [{"contenttype": "text/html", "value": BODY}],
            "embargoed": TIME,
        },
        {
            "headlines": [{"role": "sub", "value": "More"}, {"role": "main", "value": "Vote"}],
            "bodies": [{"contentType": "text/plain", "value": "A & B\n\nOslo"}],
            "embargoedUntil": TIME,
        },
    ],
    ids=["1", "2", "3"],
)
def test_ninjs(fields):
    story = ninjs(version="4", **fields)
    assert (story.id, story.revision, story.embargo) == ("urn:a", 4, TIME)
    assert (story.title, story.text) == ("Vote", "A & B\n\nOslo")


def test_a_cancellation_with_no_version_outranks_any():
    cancelled = ninjs(pubStatus="canceled")
    assert cancelled.status == "withdrawn"
    assert cancelled.revision > ninjs(body_text="a", version="v2", versioncreated=TIME).revision > 0
