import bz2
import gzip
import io
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_edl.errors import EdlError
from stream_edl.kb.build.dumps import bzip2, dump_steps, splitting
from tests.kb.build.dumps.samples import HEADER, dump, page, records

PAGES = [
    page(f"Town {n}", random.Random(n).randbytes(90_000 if n == 7 else 3000).hex(), n) for n in range(50)
]
XML = dump(*PAGES)
BZIP2 = bz2.compress(XML, 1)
PACKINGS = {
    "plain": XML,
    "saved on Windows": b"\xef\xbb\xbf" + XML.replace(b"\n", b"\r\n"),
    "gzip": gzip.compress(XML, 1),
    "one stream": BZIP2,
    "multistream": b"".join(bz2.compress(part.encode()) for part in (HEADER, *PAGES, "</mediawiki>\n")),
    "parts joined by cat": bz2.compress(dump(*PAGES[:20]), 1) + bz2.compress(dump(*PAGES[20:]), 1),
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for name, size in {"PIECE": 9000, "PLAIN_PART": 50_000, "BZIP2_PART": 30_000}.items():
        monkeypatch.setattr(splitting, name, size)
    monkeypatch.setattr(bzip2, "WINDOW", 5000)


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_page_is_read_once_however_the_file_is_packed(tmp_path, packing):
    assert sorted(row["page_id"] for row in records(tmp_path, PACKINGS[packing])["PAGES"]) == list(range(50))
    steps = list(dump_steps(tmp_path / "dump"))
    assert len({step.name for step in steps}) == len(steps) > 5
    assert sum(step.size for step in steps) == len(PACKINGS[packing])


@given(st.lists(st.sampled_from([b"<p>", b"a", b"<", b"p>"]), min_size=1).map(b"".join), st.data())
def test_parts_give_each_record_once_wherever_they_are_cut(content, data):
    cuts = sorted({0, len(content)} | data.draw(st.sets(st.integers(0, len(content)))))
    batches = [
        batch
        for start, end in pairwise(cuts)
        for batch in splitting.whole_records(
            ((content[at : at + 1], at < end) for at in range(start, len(content))), b"<p>", start == 0
        )
    ]
    assert b"".join(batch.data for batch in batches) == content
    assert all(batch.data.startswith(b"<p>") for batch in batches[1:])
    assert [batch.last for batch in batches] == [False] * (len(batches) - 1) + [True]


@pytest.mark.parametrize("mark", [bzip2.BLOCK, bzip2.END])
def test_a_mark_that_is_inside_a_block_by_chance_does_no_harm(tmp_path, monkeypatch, mark):
    marks = sorted([*bzip2._marks(io.BytesIO(BZIP2), 0), (8 * 70_001, mark)])
    monkeypatch.setattr(bzip2, "_marks", lambda _, start: (found for found in marks if found[0] >= 8 * start))
    assert len(records(tmp_path, BZIP2)["PAGES"]) == 50


@pytest.mark.parametrize("packing", ["plain", "gzip", "one stream", "multistream"])
@pytest.mark.parametrize("kept", [200, 100_000, -3])
def test_a_file_cut_short_is_an_error(tmp_path, packing, kept):
    with pytest.raises(EdlError, match="dump: it is cut off"):
        records(tmp_path, PACKINGS[packing][:kept])


def test_a_file_cut_between_streams_fails_at_the_first_step(tmp_path):
    (tmp_path / "dump").write_bytes(PACKINGS["multistream"].rpartition(b"BZh9")[0])
    with pytest.raises(EdlError, match="does not end with </mediawiki>"):
        next(dump_steps(tmp_path / "dump")).run(None)


@pytest.mark.parametrize("packing", ["one stream", "multistream"])
def test_damage_to_any_block_or_its_mark_is_noticed(tmp_path, packing):
    content = PACKINGS[packing]
    starts = [bit // 8 for bit, mark in bzip2._marks(io.BytesIO(content), 0) if mark == bzip2.BLOCK]
    for at in (start + into for start in starts[:: len(starts) // 4] + starts[8:10] for into in (2, 60)):
        with pytest.raises(EdlError, match="damaged"):
            records(tmp_path, content[:at] + bytes([content[at] ^ 0x5A]) + content[at + 1 :])
