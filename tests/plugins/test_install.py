import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.cli import doctor
from bridge.cli.app import run
from bridge.editors import presence, store_python
from bridge.editors.aliases import aliases
from bridge.editors.install import default_folder, install, shell_command
from tests.support import needs


def test_installing_twice_adds_one_line_to_their_luarc(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    config = tmp_path / ".config" / "darktable"
    config.mkdir(parents=True)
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


def test_plugins_go_where_the_editors_look_whatever_the_shell_has_set(monkeypatch, tmp_path):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / name))
    assert default_folder("lightroom", "darwin") == Path.home() / "Library/Application Support/Adobe/Lightroom/Modules"
    assert default_folder("darktable", "darwin") == Path.home() / ".config/darktable"
    assert default_folder("lightroom", "win32") == tmp_path / "APPDATA/Adobe/Lightroom/Modules"
    assert default_folder("darktable", "linux") == tmp_path / "XDG_CONFIG_HOME/darktable"


def test_their_own_script_manager_is_told_to_start_the_plugin(tmp_path):
    (tmp_path / "lua" / "tools").mkdir(parents=True)
    (tmp_path / "lua" / "tools" / "script_manager.lua").touch()
    (tmp_path / "darktablerc").write_bytes(b"a=1\r\nlua/script_manager/cullbridge/cullbridge=FALSE\r\nz=\xe9")
    for _ in range(2):
        install("darktable", tmp_path)
    assert (tmp_path / "darktablerc").read_bytes() == b"a=1\r\nz=\xe9\nlua/script_manager/cullbridge/cullbridge=TRUE\n"


@pytest.mark.skipif(sys.platform == "win32", reason="a link stands for the Store's redirection")
def test_files_that_store_python_hides_are_brought_out(tmp_path, monkeypatch):
    seen, private, real = tmp_path / "AppData", tmp_path / "LocalCache", tmp_path / "what darktable sees"
    private.mkdir()
    seen.symlink_to(private)
    monkeypatch.setenv("CULLBRIDGE_HOME", str(seen / "home"))

    def robocopy(command, **_):
        _, source, target, name, *_ = command
        target = real / Path(target).relative_to(seen)
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(source, name), target)
        return subprocess.CompletedProcess(command, 1)

    monkeypatch.setattr(store_python.subprocess, "run", robocopy)
    install("darktable", seen / "darktable")
    assert (real / "darktable" / "luarc").exists() and not list(private.rglob("*.lua"))
    config = (real / "darktable" / "lua" / "cullbridge" / "lib" / "cb_config.lua").read_text()
    assert all(str(private.resolve() / "home" / name) in config for name in ("daemon.json", "mailbox"))


def test_doctor_says_whether_a_plugin_is_installed_current_and_heard_from(tmp_path):
    def findings():
        return [(state, text.split(": ", 1)[1]) for state, text in doctor.plugins()]

    assert all(state == "missing" and text.startswith("not installed") for state, text in findings())
    plugin = install("darktable", tmp_path)
    assert "not heard from yet" in findings()[1][1]
    presence.note_heard("darktable", "4.2.1")
    assert findings()[1][0] == "ok" and findings()[1][1].endswith("version 4.2.1")
    for damaged in (plugin / "cullbridge.lua", tmp_path / "luarc"):
        damaged.write_text("-- of another day")
        assert findings()[1][0] == "PROBLEM"
        install("darktable", tmp_path)
        assert findings()[1][0] == "ok"


def test_a_mapped_drive_is_an_alias_of_its_share_after_the_editors_own_folders(monkeypatch, tmp_path):
    share, drive = tmp_path / "share", tmp_path / "Z"
    monkeypatch.setattr("bridge.editors.aliases.drives", lambda: [str(tmp_path / "C"), str(drive)])
    monkeypatch.setattr("bridge.editors.aliases.true_path", lambda path: share if path == drive else path)
    assert aliases([str(share / "2024")]) == [(str(share / "2024"),) * 2, (str(share), str(drive))]


@pytest.mark.skipif(sys.platform != "win32", reason="it needs cmd")
def test_words_stay_text_in_cmd():
    words = ["http://127.0.0.1:1/#token=a&photo=b", "A & B", "D:\\"]
    echo = [sys.executable, "-ISc", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    assert json.loads(subprocess.check_output(f"cmd /c {shell_command([*echo, *words])}")) == words


names = st.text("a é婚'%$&^!`;]=1" + ("" if sys.platform == "win32" else '"\\\n'), min_size=1)


@settings(max_examples=15)
@given(names)
def test_a_folders_name_stays_text_in_lua(tmp_path_factory, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", home := str(tmp_path_factory.getbasetemp() / f"a{name}a"))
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
