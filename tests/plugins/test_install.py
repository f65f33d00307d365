import subprocess
from pathlib import Path

from bridge.cli.app import run
from tests import needs


def test_installing_twice_adds_one_line_to_their_luarc(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    config = tmp_path / "darktable"
    config.mkdir()
    theirs = b'-- require "cullbridge/cullbridge"\r\nrequire "tools/script_manager" -- \xe9'
    (config / "luarc").write_bytes(theirs)
    assert [run(["plugin", "install", "darktable"]) for _ in range(2)] == [0, 0]
    assert (config / "luarc").read_bytes() == theirs + b'\nrequire "cullbridge/cullbridge"\n'
    assert [path.name for path in (config / "lua" / "cullbridge").glob("*.lua")] == ["cullbridge.lua"]


def test_every_file_that_lightroom_is_told_of_is_installed(tmp_path):
    assert run(["plugin", "install", "Lightroom", "--to", str(tmp_path)]) == 0
    plugin = tmp_path / "cullbridge.lrplugin"
    named = {word for word in (plugin / "Info.lua").read_text().split('"') if word.endswith(".lua")}
    assert named == {path.name for path in plugin.iterdir() if not path.name.startswith("cb_")} - {"Info.lua"}


def test_a_folder_that_cannot_be_written_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert run(["plugin", "install", "darktable", "--to", str(tmp_path / "file")]) == 2
    assert "cannot install the plugin" in capsys.readouterr().err


def test_the_lua_passes_luacheck():
    command = [needs.program("luacheck"), "-q", "--no-color", "plugins", "tests/plugins"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
