"""Folders to choose from. A browser does not tell a page the path of a folder that the user picks."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil
from flask import Blueprint
from pydantic import BeforeValidator

from bridge.daemon.http.context import API, AbsolutePath, Body, body

blueprint = Blueprint("browse", __name__, url_prefix=API)

FOLDERS_SHOWN = 200
_MOUNTED_UNDER = ("/Volumes/", "/media/", "/run/media/", "/mnt/")


def _expanded(path: object) -> object:
    return os.path.expanduser(path) if isinstance(path, str) and "\0" not in path else path


class Typed(Body):
    path: Annotated[AbsolutePath, BeforeValidator(_expanded)] = None


@blueprint.post("/folders/browse")
def browse() -> dict:
    """The folders whose paths start with `path`, or without one the places to start from. `~` is the home folder."""
    typed = body(Typed).path
    found = _places() if typed is None else _completions(*os.path.split(typed))
    return {"path": typed, "folders": [os.path.join(path, "") for path in found[:FOLDERS_SHOWN]]}


def _places() -> list[str]:
    mounts = (partition.mountpoint for partition in psutil.disk_partitions(all=True))
    drives = sorted({mount for mount in mounts if os.name == "nt" or mount.startswith(_MOUNTED_UNDER)})
    return [str(path) for path in (Path.home() / "Pictures", Path.home()) if path.is_dir()] + drives


def _completions(folder: str, start: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        fitting = (entry for entry in entries if entry.name.casefold().startswith(start.casefold()))
        return sorted(
            (entry.path for entry in fitting if entry.name[0] not in ".$" and entry.is_dir()), key=str.casefold
        )
    return []
