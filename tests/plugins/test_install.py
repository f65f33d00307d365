import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.cli.app import run
from bridge.editors.install import install, shell_command
from tests.support import needs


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


def test_an_update_removes_modules_that_are_gone(tmp_path):
    former = install("darktable", tmp_path) / "lib" / "cb_former.lua"
    former.touch()
    install("darktable", tmp_path)
    assert not former.exists()


names = st.text("a é婚'\"\\%$&^!`;\n]=1", min_size=1)


@settings(max_examples=15)
@given(names)
def test_a_folders_name_stays_text_in_lua(tmp_path_factory, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", home := str(tmp_path_factory.getbasetemp() / name))
        code = (install("lightroom", tmp_path_factory.mktemp("modules")) / "cb_config.lua").read_text()
    for version in ("lua51", "lua54"):
        config = needs.module(f"lupa.{version}").LuaRuntime().execute(code)
        assert config.address == os.path.join(home, "daemon.json")


@pytest.mark.skipif(sys.platform == "win32", reason="its names cannot hold all of these")
@settings(max_examples=15)
@given(st.lists(names, max_size=3))
def test_words_stay_text_in_the_shell(words):
    echo = [sys.executable, "-ISc", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    assert json.loads(subprocess.check_output(shell_command([*echo, *words]), shell=True)) == words


def test_cmd_neither_expands_a_name_nor_loses_a_quote():
    command = shell_command([r"C:\A & B\python.exe", "HOME=D:\\", r"C:\%PATH%"], "win32")
    assert command == r'''""C:\A & B\python.exe" "HOME=D:\\" "C:\\"^%"PATH"^%"""'''


def test_the_lua_passes_luacheck():
    command = [needs.program("luacheck"), "-q", "--no-color", "plugins", "tests/support"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
