"""Copies a plugin to where its editor looks, with the Lua that both share and a file that says where Cullbridge is."""

import os
import re
import shlex
import sys
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import platformdirs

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
    private.chmod(0o700)  # requests pass through it, token and all
    change = "cd /d" if sys.platform == "win32" else "cd"
    curl = f"{change} {_quoted([str(private)])} && curl -q -K request"
    _fill(plugin, ["darktable"], {})
    # The script manager offers every file as a script, except those in a folder named lib.
    _fill(plugin / "lib", ["darktable/lib", "shared"], _config(private=str(private), curl=curl))
    luarc = folder / "luarc"
    lines = luarc.read_bytes() if luarc.exists() else b""
    if not re.search(rb"^\s*" + REQUIRE, lines, re.MULTILINE):
        with luarc.open("ab") as file:
            file.write((b"\n" if lines and not lines.endswith(b"\n") else b"") + REQUIRE + b"\n")
    return plugin


def _lightroom(folder: Path) -> Path:
    plugin = folder / "cullbridge.lrplugin"
    twins = sorted(suffix[1:] for suffix in {*RAW_SUFFIXES, ".dng"})
    _fill(plugin, ["lightroom.lrplugin", "shared"], _config(twins=twins))
    return plugin


def _fill(folder: Path, sources: list[str], generated: dict[str, bytes]) -> None:
    packaged: list[Traversable] = [
        file for source in sources for file in resources.files("bridge.plugins").joinpath(*source.split("/")).iterdir()
    ]
    files = {file.name: file.read_bytes() for file in packaged if file.name.endswith(".lua")} | generated
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _config(**more: object) -> dict[str, bytes]:
    # The editor does not have this shell's environment, so the daemon's part of it is passed along.
    names = [name for name in ("CULLBRIDGE_HOME", "CULLBRIDGE_MODELS") if os.environ.get(name)]
    environment = [f"{name}={Path(os.environ[name]).expanduser().absolute()}" for name in names]
    launch = _quoted([sys.executable, "-P", "-m", "bridge.editors.launch", *environment])
    values = {
        "address": str(state_folder() / "daemon.json"),
        "launch": f'"{launch}"' if sys.platform == "win32" else launch,  # cmd takes the outer quotes off
        "kinds": {suffix[1:]: "raw" if suffix in RAW_SUFFIXES else "bitmap" for suffix in sorted(PHOTO_SUFFIXES)},
    }
    return {"cb_config.lua": f"-- Written by `cullbridge plugin install`.\nreturn {_lua(values | more)}\n".encode()}


def _quoted(words: list[str]) -> str:
    return " ".join(f'"{word}"' for word in words) if sys.platform == "win32" else shlex.join(words)


def _lua(value: object) -> str:
    if isinstance(value, dict):
        return "{\n" + "".join(f"[{_lua(key)}] = {_lua(item)},\n" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{ " + ", ".join(map(_lua, value)) + " }"
    data = str(value).encode(errors="surrogateescape")
    return (
        '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03d}" for byte in data) + '"'
    )
