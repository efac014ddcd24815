from threading import Event

import pytest

from stream_edl.runtime.intake import as_ready


def test_a_slow_source_is_not_held_back_for_a_full_batch():
    taken = Event()

    def source():
        yield 1
        assert taken.wait(30)
        yield from range(2, 2000)

    batches = as_ready(source())
    assert next(batches) == [1]
    taken.set()
    assert [each for batch in batches for each in batch] == list(range(2, 2000))


def test_what_was_read_before_a_failure_is_not_lost():
    def source():
        yield 1
        raise OSError("unplugged")

    got = []
    with pytest.raises(OSError, match="unplugged"):
        for batch in as_ready(source()):
            got += batch
    assert got == [1]
