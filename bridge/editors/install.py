"""Copies a plugin to where its editor looks, with the Lua that both share and a file that says where Cullbridge is."""

import os
import re
import shlex
import sys
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import platformdirs

from bridge.editors import launch, mailbox
from bridge.errors import CullbridgeError
from bridge.folders import state_folder
from bridge.photos.formats import PHOTO_SUFFIXES, RAW_SUFFIXES

REQUIRE = b'require "cullbridge/cullbridge"'


def darktable_folder() -> Path:
    """darktable follows the XDG rule on macOS too."""
    if sys.platform == "win32":
        return platformdirs.user_config_path("darktable", appauthor=False)
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "darktable"


def lightroom_folder() -> Path:
    """Lightroom loads every plugin in this folder."""
    return platformdirs.user_data_path("Adobe", appauthor=False, roaming=True) / "Lightroom" / "Modules"


def install(editor: str, folder: Path | None = None) -> Path:
    """Installs or updates the plugin, and gives its folder."""
    default, put = (darktable_folder, _darktable) if editor == "darktable" else (lightroom_folder, _lightroom)
    folder = (folder or default()).absolute()
    try:
        return put(folder)
    except OSError as error:
        raise CullbridgeError(f"cannot install the plugin in {folder}: {error.strerror}") from error


def _darktable(folder: Path) -> Path:
    plugin, private = folder / "lua" / "cullbridge", folder / "cullbridge"
    private.mkdir(parents=True, exist_ok=True)
    _fill(plugin, ["darktable"], {})
    # The script manager offers every file as a script, except those in a folder named lib.
    _fill(plugin / "lib", ["darktable/lib", "shared"], _config(private=str(private), mailbox=str(mailbox.folder())))
    luarc = folder / "luarc"
    lines = luarc.read_bytes() if luarc.exists() else b""
    if not re.search(rb"^\s*" + REQUIRE, lines, re.MULTILINE):
        with luarc.open("ab") as file:
            file.write((b"\n" if lines and not lines.endswith(b"\n") else b"") + REQUIRE + b"\n")
    return plugin


def _lightroom(folder: Path) -> Path:
    plugin = folder / "cullbridge.lrplugin"
    _fill(plugin, ["lightroom.lrplugin", "shared"], _config())
    return plugin


def _fill(folder: Path, sources: list[str], generated: dict[str, bytes]) -> None:
    packaged: list[Traversable] = [
        file for source in sources for file in resources.files("bridge.plugins").joinpath(*source.split("/")).iterdir()
    ]
    files = {file.name: file.read_bytes() for file in packaged if file.name.endswith(".lua")} | generated
    folder.mkdir(parents=True, exist_ok=True)
    for former in folder.glob("cb_*.lua"):
        if former.name not in files:
            former.unlink()
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _config(**more: object) -> dict[str, bytes]:
    values = {
        "address": str(state_folder() / "daemon.json"),
        "launch": shell_command(launch.command()),
        "ignores_case": sys.platform in ("win32", "darwin"),
        "kinds": {suffix[1:]: "raw" if suffix in RAW_SUFFIXES else "bitmap" for suffix in sorted(PHOTO_SUFFIXES)},
    }
    return {"cb_config.lua": f"-- Written by `cullbridge plugin install`.\nreturn {_lua(values | more)}\n".encode()}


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
