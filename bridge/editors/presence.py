"""Where each plugin was installed, and when it last reached the daemon."""

import os
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from bridge.folders import state_folder


class Editor(StrEnum):
    LIGHTROOM = "lightroom"
    DARKTABLE = "darktable"


def _note(editor: str, kind: str) -> Path:
    folder = state_folder() / "plugins"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{editor}.{kind}"


def note_installed(editor: str, folder: Path) -> None:
    _note(editor, "installed").write_bytes(os.fsencode(folder))


def installed_in(editor: str) -> Path | None:
    note = _note(editor, "installed")
    return Path(os.fsdecode(note.read_bytes())) if note.exists() else None


def note_heard(editor: str, version: str) -> None:
    _note(editor, "heard").write_text(version, "utf-8")


def last_heard(editor: str) -> tuple[datetime, str] | None:
    """When, and the editor's version."""
    note = _note(editor, "heard")
    return (datetime.fromtimestamp(note.stat().st_mtime), note.read_text("utf-8")) if note.exists() else None
