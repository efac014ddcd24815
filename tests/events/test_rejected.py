import pytest

from stream_edl.errors import BadInputError
from stream_edl.events import rejected
from stream_edl.events.codec import decode
from stream_edl.events.rejected import Rejected, rejection


@pytest.mark.parametrize("original", [b'{"body": "caf\xc3\xa9"}\n', b"\xff\xfe\x00", b"", None])
def test_it_keeps_the_original_bytes(original):
    event = decode(rejection("why", original, "news\udcff.jsonl:3").value, Rejected)
    assert (event.original, event.cause, event.place) == (original, "why", "news\\udcff.jsonl:3")


def test_an_original_too_large_for_the_topic_is_left_at_its_place(monkeypatch):
    monkeypatch.setattr(rejected, "ORIGINAL_LIMIT", 1000)
    record = rejection("why", b"\x00" * 400, "documents, offset 7")
    assert len(record.value) < 1000
    assert decode(record.value, Rejected).original is None


@pytest.mark.parametrize("rest", [b"", b',"event_id":"e","cause":"c","place":"p","topic":"documents"'])
def test_an_unknown_schema_version_is_refused_by_name(rest):
    with pytest.raises(BadInputError, match="schema version 2 is unknown"):
        decode(b'{"schema_version":2%b}' % rest, Rejected)
