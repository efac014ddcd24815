import itertools

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_edl import Linker
from stream_edl.errors import BadInputError, EdlError
from stream_edl.events.documents import Candidates, Detected, Document, Span
from stream_edl.events.updates import Block, Pin, PutEntity, update_record
from stream_edl.kb.build.builder import build
from stream_edl.linking.model import shipped_model
from stream_edl.linking.presets import PRESETS
from tests.linking.library import answers, write_extract

PIECES = (
    "Portland|Maine|Bordeaux| wine|Hillary Clinton|AFI|The | of |'s|, | | |\n|. |Inc|é|\u0301|🌍|\u200b|(|)|7"
)
TEXTS = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=25).map("".join)


@pytest.fixture(scope="module", params=PRESETS)
def any_preset(request, papers_kb):
    return Linker(papers_kb, request.param)


@given(title=TEXTS, text=TEXTS)
def test_offsets_are_exact_and_stages_agree(any_preset, title, text):
    document = Document(id="1", title=title, text=text)
    detected, candidates, linked = any_preset.stages(document)
    for source, mentions in ((text, linked.mentions), (title, linked.title_mentions)):
        assert [source[m.start : m.end] for m in mentions] == [m.text for m in mentions]
        edges = [edge for m in mentions for edge in (m.start, m.end)]
        assert edges == sorted(edges)
        assert all(0 <= m.confidence <= 1 and bool(m.entity) != bool(m.nil_key) for m in mentions)
    assert sum(subject.count for subject in linked.entities) == len(linked.mentions + linked.title_mentions)
    assert any_preset.link(document) == linked
    assert any_preset.detect(document) == detected
    published = msgspec.json.decode(msgspec.json.encode(detected), type=Detected)
    assert any_preset.find_candidates(published) == candidates
    assert any_preset.rank(published) == linked
    assert any_preset.rank(msgspec.json.decode(msgspec.json.encode(candidates), type=Candidates)) == linked
    assert [one.mention for one in any_preset.explain(document)] == linked.title_mentions + linked.mentions


@given(text=TEXTS, cuts=st.sets(st.integers(0, 40), max_size=8))
def test_given_spans_come_out_as_given(any_preset, text, cuts):
    edges = sorted(cut for cut in cuts if cut <= len(text))
    spans = [(a, b) for a, b in itertools.pairwise(edges) if any(map(str.isalnum, text[a:b]))]
    linked = any_preset.link(Document(id="1", text=text, mentions=[Span(*span) for span in spans]))
    assert [(m.start, m.end) for m in linked.mentions] == spans


@pytest.mark.parametrize("spans", [[Span(4, 5)], [Span(0, 99)], [Span(0, 4), Span(2, 6)]])
def test_a_bad_span_is_refused(linker, spans):
    with pytest.raises(BadInputError, match="the mention"):
        linker.link(Document(id="1", text="Oslo voted.", mentions=spans))


def test_a_withdrawn_document_has_no_mentions(linker):
    linked = linker.link({"title": "Oslo", "text": "Oslo voted.", "status": "withdrawn"})
    assert (linked.status, linked.mentions, linked.title_mentions) == ("withdrawn", [], [])


def test_candidates_carry_ids_the_commonest_first(papers_kb):
    [name] = Linker(papers_kb).stages(Document(id="1", text="We went to Portland."))[1].candidates
    assert (name.name, name.entities) == ("Portland", ["enwiki:Portland, Oregon", "enwiki:Portland, Maine"])
    assert sum(name.commonness) == pytest.approx(1, abs=0.01)


def test_the_event_id_follows_the_input_and_the_versions(papers_kb):
    linker = Linker(papers_kb)
    first = linker.link("We went to Maine.").event_id
    assert Linker(papers_kb).link("We went to Maine.").event_id == first
    others = {linker.link("We went to Oregon.").event_id}
    others.add(Linker(papers_kb, "msr2012").link("We went to Maine.").event_id)
    linker.kb.apply(update_record(Block(name="Oregon")).value)
    others.add(linker.link("We went to Maine.").event_id)
    assert len(others - {first}) == 3


def test_the_title_and_repeats_make_an_entity_salient(linker):
    linked = linker.link({"title": "Airbus hires", "text": "Staff in Kenya will join Airbus."})
    assert [(s.name, s.count) for s in linked.entities] == [("Airbus", 2), ("Kenya", 1)]
    assert linked.entities[0].salience == 1 > linked.entities[1].salience > 0


@pytest.mark.parametrize("preset", PRESETS)
def test_users_entities_and_pins_win_their_names(preset):
    linker = Linker(preset=preset)
    linker.kb.apply(
        update_record(PutEntity(id="crm:1", name="Brindle Gutterworks", aliases=["Boeing"])).value
    )
    linker.kb.apply(update_record(Pin(name="Oslo", entity="Kenya")).value)
    found = answers(linker, "Staff of Brindle Gutterworks met Boeing in Oslo.")
    assert [title for _, title in found] == ["Brindle Gutterworks", "Brindle Gutterworks", "Kenya"]


@pytest.mark.parametrize("preset", PRESETS)
def test_no_fuller_or_shorter_name_gets_around_a_pin_or_block(preset):
    linker = Linker(preset=preset)
    for update in (Pin(name="Jordan", entity="Jordan"), Block(name="Obama"), Block(name="Boeing Co")):
        linker.kb.apply(update_record(update).value)
    names = ("Michael Jordan", "Jordan", "Barack Obama", "Obama", "Boeing Co")
    found = answers(linker, "Michael Jordan spoke. Jordan met Barack Obama. Obama left Boeing Co.", *names)
    assert [found[at][1] for at in (1, 3, 4)] == ["Jordan", "nil:obama", "nil:boeing co"]


def test_given_spans_that_are_no_run_of_tokens_keep_to_themselves(linker):
    assert answers(linker, "#OsloKenya x", "Oslo", "Kenya") == [("Oslo", "Oslo"), ("Kenya", "Kenya")]
    long = "John Zq" + "x" * 400
    assert answers(linker, f"{long} met John.", long, "John")[1][1] != f"nil:{long.lower()}"


def test_a_lone_surrogate_is_bad_input(linker):
    with pytest.raises(BadInputError):
        linker.link("Oslo \ud800 Kenya")


def test_explain_shows_the_candidates_dropped_early_too(linker):
    document = Document(id="1", text="We flew to Paris.")
    [name] = linker.stages(document)[1].candidates
    assert sorted(c.entity.id for c in linker.explain(document)[0].candidates) == sorted(name.entities)


@pytest.mark.parametrize(("scale", "filler"), [(1, 0), (1, 3000), (5000, 30_000)])
def test_the_shipped_model_serves_kbs_of_any_size(tmp_path, scale, filler):
    build([write_extract(tmp_path / "extract", scale, filler)], tmp_path / "kb")
    text = "Hillary Clinton ate lobster with Ilse Vantorre in Portland, and left Maine."
    text += " Clinton then saw Bordeaux."
    assert [title for _, title in answers(Linker(tmp_path / "kb"), text)] == [
        *("Hillary Clinton", "nil:ilse vantorre", "Portland, Maine"),
        *("Maine", "Hillary Clinton", "Bordeaux"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x89PNG", "not a ranker"), (b'{"kind": "ranker", "format": 99}', "format 99")],
)
def test_a_file_that_is_no_model_is_refused(tmp_path, content, cause):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(EdlError, match=cause):
        Linker("none", model=tmp_path / "model")
    with pytest.raises(EdlError, match="not a CNN"):
        Linker("none", "zju2015", cnn=tmp_path / "model")


def test_a_model_for_another_preset_is_refused():
    with pytest.raises(EdlError, match="trained for the preset msr2012"):
        Linker("none", model=shipped_model("msr2012"))
