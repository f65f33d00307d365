"""Copies a plugin to where its editor looks, with the Lua that both share and a file that says where Cullbridge is."""

import os
import re
import shlex
import sys
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from bridge.editors import launch, mailbox, store_python
from bridge.editors.presence import Editor, installed_in, note_installed
from bridge.errors import CullbridgeError
from bridge.folders import state_folder
from bridge.photos.formats import PHOTO_SUFFIXES, RAW_SUFFIXES
from bridge.sidecars.ownership.darktable_library import notes_path

REQUIRE = b'require "cullbridge/cullbridge"'
ENABLED = b"lua/script_manager/cullbridge/cullbridge="  # in darktablerc
PRIVATE_NOTE = b"Here the Cullbridge plugin remembers which ratings and labels are yours.\n"

Files = dict[Path, bytes]


def default_folder(editor: str, platform: str = sys.platform) -> Path:
    """darktable's configuration folder, or the one from which Lightroom loads every plugin."""
    home, variable = Path.home(), os.environ.get
    if editor == Editor.LIGHTROOM:
        windows = Path(variable("APPDATA") or home / "AppData" / "Roaming")
        data = {"win32": windows, "darwin": home / "Library" / "Application Support"}.get(platform)
        return (data or state_folder()) / "Adobe" / "Lightroom" / "Modules"
    if platform == "darwin":  # started from the Finder, it has none of this shell's variables
        return home / ".config" / "darktable"
    usual = (variable("LOCALAPPDATA") or home / "AppData" / "Local") if platform == "win32" else home / ".config"
    return Path(variable("XDG_CONFIG_HOME") or usual) / "darktable"


def install(editor: str, folder: Path | None = None) -> Path:
    """Installs or updates the plugin, and gives its folder."""
    folder = (folder or default_folder(editor)).expanduser().absolute()
    try:
        plugin, files = _files(editor, folder)
        for former in plugin.rglob("cb_*.lua"):
            if former not in files:
                former.unlink()
        if editor == Editor.DARKTABLE:
            if store_python.hidden_at(folder / "luarc"):
                (folder / "luarc").unlink(missing_ok=True)  # darktable never read it, and it hides the real one
            files |= _loaders(folder)
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        store_python.reveal(list(files))
        note_installed(editor, folder)
    except OSError as error:
        raise CullbridgeError(f"cannot install the plugin in {folder}: {error.strerror}") from error
    return plugin


def inspect(editor: str) -> tuple[Path, bool] | None:
    """The plugin's folder, and whether installing again would change nothing. None if it is not installed."""
    folder = installed_in(editor) or default_folder(editor)
    plugin, files = _files(editor, folder)
    if not any(_lua(_address()).encode() in _read(path) for path in plugin.rglob("cb_config.lua")):
        return None  # one that talks to another home's daemon does not count
    is_loaded = editor == Editor.LIGHTROOM or folder / "luarc" not in _loaders(folder)
    is_same = all(_read(path) == data and not store_python.hidden_at(path) for path, data in files.items())
    return plugin, is_loaded and is_same


def _files(editor: str, folder: Path) -> tuple[Path, Files]:
    if editor == Editor.LIGHTROOM:
        plugin = folder / "cullbridge.lrplugin"
        return plugin, _packaged(plugin, "lightroom.lrplugin", "shared") | _config(plugin)
    plugin = folder / "lua" / "cullbridge"
    lib = plugin / "lib"  # the script manager offers every file as a script, except those in a folder of this name
    more = {
        "private": folder / "cullbridge",
        "mailbox": _address().with_name(mailbox.folder().name),
        "notes": _address().parent / notes_path().relative_to(state_folder()),
        "browse": shell_command([sys.executable, "-P", "-m", "webbrowser", "-t", "<url>"]),
    }
    files = _packaged(plugin, "darktable") | _packaged(lib, "darktable/lib", "shared") | _config(lib, **more)
    return plugin, files | {folder / "cullbridge" / "README.txt": PRIVATE_NOTE}


def _loaders(folder: Path) -> Files:
    """Those of darktable's own files that have to change for it to load the plugin."""
    luarc, settings = _read(folder / "luarc"), _read(folder / "darktablerc")
    files = {}
    if not re.search(rb"^\s*" + REQUIRE, luarc, re.MULTILINE):
        files[folder / "luarc"] = _with_line(luarc, REQUIRE)
    # darktable 5.6.0 skips luarc when the user has their own script manager, so that is told to start the plugin.
    if settings and (folder / "lua" / "tools" / "script_manager.lua").exists() and ENABLED + b"TRUE" not in settings:
        others = re.sub(rb"^" + ENABLED + rb".*\n?", b"", settings, flags=re.MULTILINE)
        files[folder / "darktablerc"] = _with_line(others, ENABLED + b"TRUE")
    return files


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _with_line(text: bytes, line: bytes) -> bytes:
    return text + (b"\n" if text and not text.endswith(b"\n") else b"") + line + b"\n"


def _address() -> Path:
    """Where an editor finds the daemon's port and token."""
    folder = state_folder()
    folder.mkdir(parents=True, exist_ok=True)
    return (store_python.hidden_at(folder) or folder) / "daemon.json"


def _packaged(folder: Path, *sources: str) -> Files:
    packaged: list[Traversable] = [
        file for source in sources for file in resources.files("bridge.plugins").joinpath(*source.split("/")).iterdir()
    ]
    return {folder / file.name: file.read_bytes() for file in packaged if file.name.endswith(".lua")}


def _config(folder: Path, **more: object) -> Files:
    values = {
        "address": _address(),
        "launch": shell_command(launch.command()),
        "windows": sys.platform == "win32",
        "ignores_case": sys.platform in ("win32", "darwin"),
        "kinds": {suffix[1:]: "raw" if suffix in RAW_SUFFIXES else "bitmap" for suffix in sorted(PHOTO_SUFFIXES)},
    }
    text = f"-- Written by `cullbridge plugin install`.\nreturn {_lua(values | more)}\n"
    return {folder / "cb_config.lua": text.encode()}


def shell_command(words: list[str], platform: str = sys.platform) -> str:
    """Both editors run commands only through the system's shell."""
    if platform != "win32":
        return shlex.join(words)

    def quoted(text: str) -> str:
        return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", text) + '"'  # a lone backslash would escape the quote

    # cmd takes the outer quotes off. It expands %NAME% within quotes too, and a caret prevents that only outside them.
    return '"' + " ".join("^%".join(map(quoted, word.split("%"))) for word in words) + '"'


def _lua(value: object) -> str:
    if isinstance(value, dict):
        return "{\n" + "".join(f"[{_lua(key)}] = {_lua(item)},\n" for key, item in value.items()) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    data = str(value).encode(errors="surrogateescape")
    return (
        '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03d}" for byte in data) + '"'
    )
