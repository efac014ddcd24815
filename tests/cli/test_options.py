import json

import pytest
from click.testing import CliRunner

from stream_edl.cli.main import COMMANDS, main


def preset_used(tmp_path, settings, *flags, env=None):
    (tmp_path / "edl.toml").write_text(settings)
    arguments = ["--config", str(tmp_path / "edl.toml"), "link", "--kb", "none", *flags, "-"]
    result = CliRunner().invoke(main, arguments, input='{"text": "Hello."}\n', env=env)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["versions"]["model"].split("-")[0]


def test_the_flag_beats_the_environment_which_beats_the_file(tmp_path):
    assert preset_used(tmp_path, 'preset = "zju2015"') == "zju2015"
    settings = 'preset = "zju2015"\n[link]\npreset = "msr2012"'
    assert preset_used(tmp_path, settings) == "msr2012"
    env = {"STREAM_EDL_PRESET": "default"}
    assert preset_used(tmp_path, settings, env=env) == "default"
    assert preset_used(tmp_path, settings, "--preset", "zju2015", env=env) == "zju2015"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("preset = ", "not TOML"), ('prest = "zju2015"', "prest"), ("[link]\nport = 1", "link.port")],
)
def test_a_bad_file_names_its_fault(tmp_path, settings, cause):
    (tmp_path / "edl.toml").write_text(settings)
    result = CliRunner().invoke(main, ["--config", str(tmp_path / "edl.toml"), "link", "-"])
    assert result.exit_code == 1
    assert cause in result.output


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    result = CliRunner().invoke(main, [command, "--help"])
    assert result.exit_code == 0
    assert "Usage:" in result.output
