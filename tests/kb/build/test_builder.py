import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from stream_edl.errors import EdlError
from stream_edl.kb.build import archive, builder, staging
from stream_edl.kb.build.builder import build
from stream_edl.kb.lookup import look_up
from stream_edl.kb.manifest import read_manifest
from stream_edl.kb.store import open_kb


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def page(number, title, text="", redirect=None):
    body = f'<redirect title="{redirect}"/>' if redirect else ""
    body += f"<revision><text>{f'#REDIRECT [[{redirect}]]' if redirect else text}</text></revision>"
    return f"<page><title>{title}</title><ns>0</ns><id>{number}</id>{body}</page>"


def test_a_dump_s_redirects_and_disambiguation_pages_become_names(write, tmp_path, titles):
    pages = [
        ("Velmora", "Velmora may mean:\n* [[Velmora (river)]]\n* [[The Velmoras]]\n{{disambiguation}}"),
        ("Velmora (river)", "It is a river. See [[Velmora]]."),
        ("The Velmoras", "They are a band."),
        ("Velmorra", "", "Velmora"),
        ("Port of Velmora", "A port."),
        ("Velmora Harbour", "", "Port of Velmora"),
        ("Velmora Docks", "", "Velmora Harbour"),
        ("Loop", "", "Loop"),
        ("Velmora ferry", "It docks at [[Velmora Docks|the harbour]], by [[Loop]] and [[Nowhere]]."),
    ]
    xml = (
        "<mediawiki>"
        + "\n".join(page(number, *each) for number, each in enumerate(pages, 1))
        + "</mediawiki>"
    )
    item = {"type": "item", "id": "Q9", "labels": {}, "sitelinks": {"enwiki": {"title": "Port of Velmora"}}}
    item["aliases"] = {"en": [{"language": "en", "value": "Velport"}]}
    manifest = build(
        [write("dump.xml", xml), write("items.json", f"[\n{json.dumps(item)}\n]")], tmp_path / "kb"
    )
    kb = open_kb(tmp_path / "kb")
    assert manifest.entities == 4
    assert (
        sorted(titles(kb, "Velmora")) == sorted(titles(kb, "Velmorra")) == ["The Velmoras", "Velmora (river)"]
    )
    assert [(m["id"], m["anchors"], m["inlinks"]) for m in look_up(kb, "the harbour")] == [("Q9", 1, 1)]
    assert titles(kb, "Velport") == titles(kb, "enwiki:Velmora Docks") == ["Port of Velmora"]
    assert titles(kb, "Loop") == titles(kb, "Nowhere") == []


def test_a_list_over_a_base_wins_its_names_and_changes_what_the_base_has(small_kb, write, tmp_path, titles):
    out = shutil.copytree(small_kb, tmp_path / "it's [a] kb")
    running = open_kb(out)
    rows = "id,name,aliases,type\nc1,Tarn,Tarn Works,ORG\nc2,Tarn,,PER\nQ5,Brindle Lines,BHL,\n"
    manifest = build([write("mine.csv", rows)], out, base=out)
    kb = open_kb(out)
    assert [m["id"] for m in look_up(kb, "Tarn")[:3]] == ["c1", "c2", "Q2"]
    assert [m["id"] for m in look_up(kb, "BHL") + look_up(kb, "Brindle Lines")] == ["Q5", "Q5"]
    assert kb.ids(np.array([kb.resolve("enwiki:Tarn")])) == ["Q2"]
    assert (manifest.entities, manifest.base) == (running.size + 2, running.version)
    assert titles(running, "Old Harbour") == ["Tarn"], "a worker on the old snapshot carries on"
    assert len(list(out.iterdir())) == 2 and not list(tmp_path.glob(".*"))


def test_a_failed_build_changes_nothing_and_the_next_carries_on(extract, small_kb, tmp_path, monkeypatch):
    out = shutil.copytree(small_kb, tmp_path / "kb")
    before = contents(out)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(builder, "gather", interrupt)
        build([extract], out)
    assert contents(out) == before
    monkeypatch.setattr(staging, "_run", lambda *_: pytest.fail("a finished step ran again"))
    assert build([extract], out) == read_manifest(small_kb)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.xml", "<mediawiki></mediawiki>"), ("a.xml", "<mediawiki><page><title>A"), ("a.csv", "id,name\n1,")],
)
def test_a_bad_source_leaves_the_knowledge_base_as_it_was(small_kb, write, tmp_path, name, text):
    out = shutil.copytree(small_kb, tmp_path / "kb")
    with pytest.raises(EdlError):
        build([write(name, text)], out)
    assert contents(out) == contents(small_kb)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "snapshot-2020"])
def test_a_folder_of_other_things_is_refused(extract, write, tmp_path, name):
    write(name, "{}")
    with pytest.raises(EdlError, match="is not a knowledge base"):
        build([extract], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_unpacking_from_two_workers_at_once_gives_the_packed_snapshot(small_kb, tmp_path):
    archive.pack(small_kb, tmp_path / "packed.zip")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(archive.unpack, [tmp_path / "packed.zip"] * 2, [tmp_path / "cache" / "kb"] * 2))
    unpacked, original = contents(tmp_path / "cache" / "kb"), contents(small_kb)
    arrays = [path for path in original if len(path.parts) <= 2]
    assert len(arrays) == 9 and all(unpacked[path] == original[path] for path in arrays)
    assert look_up(open_kb(tmp_path / "cache" / "kb"), "Tarn") == look_up(open_kb(small_kb), "Tarn")
