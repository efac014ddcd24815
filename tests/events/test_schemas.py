import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from stream_edl.errors import BadInputError
from stream_edl.events.schemas import files
from stream_edl.events.topics import Record, Topic
from stream_edl.ingest.documents import parse_document
from tests.web.support import AIRBUS, SIGNED, running, story

TOPICS = Path(__file__).parents[2] / "topics"


def validator(topic):
    schema = json.loads((TOPICS / f"{topic}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_files_are_current():
    """If not, run `python -m stream_edl.events.schemas topics`."""
    assert {path.name: path.read_text() for path in TOPICS.glob("*.json")} == files()


def test_real_events_of_every_topic_fit_its_schema_and_the_asyncapi_file(tmp_path):
    with running(tmp_path) as site:
        site.send(
            AIRBUS,
            story(
                "a", "Airbus bought Tidewright Marine.", "Airbus", "Tidewright Marine", title="Airbus buys"
            ),
            story("b", "Tidewright Marine grows.", "Tidewright Marine", published="2026-03-02", desk="ships"),
            story("c", "Larkhollow Roasters sells.", "Larkhollow Roasters", source="Gazette"),
            story("d", "Airbus and Quenthaus Optics.", "Airbus", "Quenthaus Optics"),
            Record(Topic.DOCUMENTS, "d", None),
            story("e", "Its revision is wrong.", revision=2**64),
        )
        boats, coffee = site.cluster("Tidewright Marine"), site.cluster("Larkhollow Roasters")
        for action, order in {
            "merge": {"into": boats, "others": [coffee]},
            "split": {"cluster": boats, "documents": ["b"]},
            "promote": {"cluster": boats},
        }.items():
            site.http.post(f"api/clusters/{action}", json=order, headers=SIGNED).raise_for_status()
            site.send()
    asyncapi = json.loads((TOPICS / "asyncapi.json").read_text())
    for topic in Topic:
        events = [
            json.loads(record.value) for batch in site.log.read(topic) for record in batch if record.value
        ]
        assert events, topic
        payload = asyncapi["channels"][topic]["messages"]["event"]["payload"]
        for check in (
            validator(topic),
            Draft202012Validator(payload | {"components": asyncapi["components"]}),
        ):
            assert not check.is_valid({})
            for event in events:
                check.validate(event)


@pytest.mark.parametrize(
    ("document", "fits"),
    [
        ({"text": "x"}, True),
        ({"text": "x", "id": 7, "title": None, "published": 1772436600, "desk": ["any", "thing"]}, True),
        (
            {"text": "x", "published": "Mon, 02 Mar 2026 07:30:00 GMT", "revision": 3, "status": "usable"},
            True,
        ),
        ({"text": "x", "mentions": [{"start": 0, "end": 1}]}, True),
        ({"id": "a", "status": "withdrawn"}, True),
        ({"id": "a"}, False),
        ({"id": "a", "status": "usable"}, False),
        ({"text": 1}, False),
        ({"text": "x", "revision": -1}, False),
        ({"text": "x", "mentions": [{"start": 0}]}, False),
    ],
)
def test_the_documents_schema_agrees_with_the_workers(document, fits):
    assert validator("documents").is_valid(document) == fits
    if fits:
        assert parse_document(json.dumps(document).encode()).text == document.get("text", "")
    else:
        with pytest.raises(BadInputError):
            parse_document(json.dumps(document).encode())
