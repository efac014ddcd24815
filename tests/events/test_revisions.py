from itertools import permutations

import pytest

from stream_edl.events.documents import Linked, Origin, Versions
from stream_edl.events.entities import TOMBSTONE_REVISION
from stream_edl.events.revisions import Standing


def result(text, revision=0, origin=None, withdrawn=False, overlay=0):
    status = "withdrawn" if withdrawn or revision == TOMBSTONE_REVISION else "usable"
    fields = {"origin": Origin(*origin)} if origin else {}
    return Linked(
        id="a",
        text=text,
        revision=revision,
        status=status,
        event_id=text,
        versions=Versions("d", overlay=overlay),
        **fields,
    )


def what_holds(results):
    standing, text = Standing(), None
    for each in results:
        if standing.admit(each):
            text = each.text
    return None if standing.withdrawn else text


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ([("old", 1), ("new", 2)], "new"),
        ([("new", 2), ("late", 1)], "new"),
        ([("first", 0), ("second", 0), ("third", 0)], "third"),
        ([("story", 2**63 - 1), ("", TOMBSTONE_REVISION)], None),
        ([("story", 3), ("", TOMBSTONE_REVISION), ("late", 2)], None),
        ([("story", 3), ("", TOMBSTONE_REVISION), ("back", 3)], "back"),
        ([("", TOMBSTONE_REVISION), ("story", 0)], "story"),
    ],
)
def test_the_order_of_sending_decides_whatever_the_order_of_arrival(sent, expected):
    assert what_holds([result(*each) for each in sent]) == expected
    for spread in (1, 3):
        results = [result(*each, origin=(at % spread, 10 + at, 1000 + at)) for at, each in enumerate(sent)]
        for arrival in permutations(results):
            assert what_holds([*arrival, *arrival]) == what_holds(arrival) == expected


def test_within_a_partition_a_producers_clock_does_not_count():
    assert (
        what_holds([result("first", origin=(0, 1, 2000)), result("second", origin=(0, 2, 1000))]) == "second"
    )


def test_of_two_results_of_one_record_the_one_that_saw_more_updates_holds():
    results = [result("stale", origin=(0, 1, 9), overlay=3), result("fresh", origin=(0, 1, 9), overlay=4)]
    assert what_holds(results) == what_holds(results[::-1]) == "fresh"
    assert what_holds([*results, result("sent again", origin=(0, 2, 9), overlay=3)]) == "sent again"


def test_a_withdrawal_by_status_obeys_revisions():
    assert what_holds([result("story", 2), result("", 1, withdrawn=True)]) == "story"
    assert what_holds([result("", 2, withdrawn=True), result("story", 1)]) is None
