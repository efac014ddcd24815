import json

import pytest
from click.testing import CliRunner

from stream_edl.cli.main import main


@pytest.fixture
def kb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["kb", *arguments])


def ids(result):
    return [json.loads(line)["id"] for line in result.stdout.splitlines()]


def test_build_info_and_lookup(kb, tmp_path):
    (tmp_path / "clients.csv").write_text("id,name\nc1,Café Rook\n", encoding="cp1252")
    assert "1 entities" in kb("build", "clients.csv", "--out", "mine", "--encoding", "cp1252").stdout
    assert json.loads(kb("info", "mine").stdout)["sources"] == [{"name": "clients.csv", "bytes": 21}]
    assert ids(kb("lookup", "--kb", "mine", "CAFE ROOK", "c1")) == ["c1", "c1"]
    assert kb("lookup", "--kb", "mine", "Crow").exit_code == 1


def test_add_and_remove_publish_updates(kb, tmp_path):
    def live(*names):
        return ids(kb("lookup", "--kb", "none", "--live", *names))

    (tmp_path / "more.jsonl").write_text('{"id": "c2", "name": "Crow"}')
    kb("add", "--kb", "none", "--id", "c1", "--name", "Rook", "--alias", "RK")
    kb("add", "--kb", "none", "more.jsonl")
    assert live("RK", "Crow") == ["c1", "c2"]
    kb("add", "--kb", "none", "--id", "c2", "--pin", "Rook")
    assert live("Rook") == ["c2"]
    kb("remove", "--kb", "none", "c2")
    kb("remove", "--kb", "none", "--name", "RK")
    assert live("Rook", "Crow", "RK") == ["c1"]


def test_an_update_that_workers_would_reject_is_not_published(kb, tmp_path):
    result = kb("add", "--kb", "none", "--id", "c1", "--pin", "Rook")
    assert result.exit_code == 1 and "no entity 'c1'" in result.stderr
    assert not any(path.stat().st_size for path in tmp_path.rglob("*kb-updates.jsonl"))
