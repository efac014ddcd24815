import json
import math
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_edl.errors import EdlError
from stream_edl.kb import layout
from stream_edl.kb.catalogue import open_catalogue
from stream_edl.kb.names import admit, new_filter, zero_absent
from stream_edl.kb.profiles import Section, weigh_terms
from stream_edl.kb.store import open_kb
from stream_edl.kb.terms import Vocabulary
from stream_edl.text.names import name_keys, word_hashes


def sections(kb, title):
    _, profile = kb.profiles(np.array([kb.resolve(title)], np.uint32))
    ends = profile[layout.TERM_COUNT : layout.HEADER - 1].cumsum()
    return [part.tolist() for part in np.split(profile[layout.HEADER :], ends)]


def test_a_batch_keeps_each_name_s_place(kb):
    bounds, candidates = kb.candidates(name_keys(["Ember", "nothing at all", "Brindle", "Ember"]))
    assert bounds.tolist() == [0, 2, 2, 3, 5]
    assert kb.ids(candidates["row"][:3]) == ["enwiki:Ember (band)", "enwiki:Ember (film)", "Q5"]


def test_an_anchor_weighs_one_and_sets_only_its_own_flags(kb):
    [(row, anchors, weight, flags)] = kb.candidates(name_keys(["the capital"]))[1].tolist()
    assert (row, anchors, weight) == (kb.resolve("Q2"), 5, 5.0)
    assert flags == layout.ANCHOR | layout.SEEN_LOWER


def test_a_profile_has_terms_topics_links_and_tables(kb):
    terms, _, links, _ = sections(kb, "Tarn")
    ids, idf = kb.terms(word_hashes(["herring", "tarn", "with", "zebra"]))
    assert set(ids[:2]) <= {term >> layout.TERM_SHIFT for term in terms}
    assert ids[2:].tolist() == [-1, -1] and 1 >= idf[0] > idf[1] > 0
    assert links == [kb.resolve("Velmora")]
    one, other = sections(kb, "William H. van Orsk Jr."), sections(kb, "Jürgen Halm (rower)")
    assert one[1:] == other[1:] == [[0], [kb.resolve("Tarn")], [0]]


@pytest.mark.parametrize(
    "given_id",
    ["Q2", "Tarn", "enwiki:Tarn", "enwiki:tarn", "enwiki:Port_Tarn", "Old Tarn", "enwiki:Tarn, Velmora"],
)
def test_former_ids_lead_to_the_present_one(small_kb, given_id):
    assert open_catalogue(small_kb).canonical(given_id) == "Q2"


def test_the_catalogue_loads_no_heavy_library(small_kb):
    code = (
        f"import sys, stream_edl.kb.catalogue as c; c.open_catalogue({str(small_kb)!r}); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "rocksdict", "duckdb"} & set(modules.split())


def test_opening_writes_nothing_and_works_twice_at_once(small_kb, titles):
    def state():
        return {path: path.stat().st_mtime_ns for path in [small_kb, *small_kb.rglob("*")]}

    before = state()
    first, second = open_kb(small_kb), open_kb(small_kb)
    first.apply(b'{"op": "entity", "id": "x", "name": "Quill", "description": "novel words"}')
    assert (titles(first, "Quill"), titles(second, "Quill")) == (["Quill"], [])
    assert titles(second, "Tarn")[0] == "Tarn"
    assert state() == before


def test_it_opens_from_a_read_only_mount(small_kb):
    read_only = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && ! touch "$0/x" && exec "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", read_only, small_kb]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("this system gives no private mount namespace")
    command = [sys.executable, "-m", "stream_edl", "kb", "lookup", "--kb", small_kb, "Old Harbour"]
    assert json.loads(subprocess.check_output([*mounted, *command]))["id"] == "Q2"


def test_an_unknown_format_is_refused_by_name(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"kb_format": 99}))
    with pytest.raises(EdlError, match="format 99"):
        open_kb(tmp_path)


@pytest.mark.parametrize("pattern", ["*/profiles", "*/names/*.sst"])
def test_a_copy_cut_short_is_refused(small_kb, tmp_path, pattern):
    copy = shutil.copytree(small_kb, tmp_path / "copy")
    next(copy.glob(pattern)).write_bytes(b"1234")
    with pytest.raises(EdlError, match="build the knowledge base again"):
        open_kb(copy)


@given(st.sets(st.integers(1, 2**64 - 1), max_size=60), st.integers(0, 60))
def test_the_vocabulary_and_the_filter_find_all_they_were_given(words, cut):
    hashes, vocabulary, bloom = np.array(list(words), np.uint64), Vocabulary(), new_filter(0)
    for part in (hashes[:cut], hashes[cut:]):
        vocabulary.add(part, np.ones(len(part), np.float32))
    admit(bloom, hashes)
    assert zero_absent(bloom, hashes).tolist() == hashes.tolist()
    assert vocabulary.look_up(hashes)[0].tolist() == list(range(len(words)))
    vocabulary.truncate(cut)
    assert vocabulary.look_up(hashes)[0].tolist() == [at if at < cut else -1 for at in range(len(words))]


@given(st.lists(st.integers(0, 60), min_size=1, max_size=200))
def test_term_weights_are_the_normalised_best_of_tf_idf(ids):
    terms, idf = np.array(ids), (1 + np.array(ids, np.float32)) / 61
    weighed = weigh_terms(Section(np.zeros(len(ids), np.int64), terms), np.ones(len(ids)), idf)
    exact = {term: (1 + math.log(ids.count(term))) * (1 + term) / 61 for term in ids}
    norm = math.hypot(*sorted(exact.values())[-layout.MAX_TERMS :])
    weights = {value >> layout.TERM_SHIFT: value & 255 for value in weighed.values.tolist()}
    assert weights == pytest.approx({term: 255 * exact[term] / norm for term in weights}, abs=0.51)
    assert len(weights) <= layout.MAX_TERMS and math.hypot(*weights.values()) == pytest.approx(255, abs=3)


def test_preloading_reads_a_small_snapshot_and_leaves_a_large_one(kb, monkeypatch):
    def bytes_read():
        before = psutil.Process().io_counters().read_chars
        kb.preload()
        return psutil.Process().io_counters().read_chars - before

    size = sum(kb.manifest.files.values())
    assert bytes_read() > size
    monkeypatch.setattr("stream_edl.kb.snapshot.PRELOAD_BYTES", size - 1)
    assert bytes_read() < size
