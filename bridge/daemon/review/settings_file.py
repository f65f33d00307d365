"""Changing the settings file, and leaving its comments, order and spelling as they are."""

import os
import shutil
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from bridge import settings
from bridge.errors import CullbridgeError


def save(path: Path, changes: Mapping[str, Any]) -> None:
    """`changes` is nested as the file is. A file that cannot be read is left alone."""
    settings.load(path)
    path = Path(os.path.realpath(path))  # it may be a link into a folder of dotfiles
    draft = path.with_name(f"{path.name}.new")
    try:
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
        _merge(document, changes)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(document.as_string(), "utf-8")
        settings.load(draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise CullbridgeError(f"cannot save {path}: {error.strerror}") from error
    finally:
        if draft.exists():
            draft.unlink()


def _merge(table: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    spelled = {name.lower().replace("-", "_"): name for name in table}
    for name, value in changes.items():
        if isinstance(value, Mapping) and name in spelled:
            _merge(table[spelled[name]], value)
        else:
            table[spelled.get(name, name)] = value
