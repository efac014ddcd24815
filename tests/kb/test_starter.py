import pytest

from stream_edl.errors import EdlError
from stream_edl.kb import starter
from stream_edl.kb.build.archive import pack
from stream_edl.kb.store import open_kb


def test_the_shipped_starter_is_small_and_knows_the_world(titles):
    assert starter.STARTER.stat().st_size <= 50_000_000
    kb = open_kb("starter")
    assert [titles(kb, name)[0] for name in ("U.S.", "Kenyan", "Obama")] == [
        "United States",
        "Kenya",
        "Barack Obama",
    ]


def test_it_unpacks_on_first_use_or_says_why_not(small_kb, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(starter, "STARTER", tmp_path / "starter.zip")
    pack(small_kb, starter.STARTER)
    monkeypatch.setenv("STREAM_EDL_CACHE_DIR", str(starter.STARTER / "not a folder"))
    with pytest.raises(EdlError, match="STREAM_EDL_CACHE_DIR"):
        open_kb("starter")
    monkeypatch.setenv("STREAM_EDL_CACHE_DIR", str(tmp_path / "cache"))
    assert open_kb("starter").version == open_kb(small_kb).version
    output = capfd.readouterr()
    assert "Unpacking" in output.err and not output.out
