"""Cullbridge knows a folder by its real path, and an editor by the one that the photographer used.

A mapped drive resolves to its share. Given that path, Lightroom would add a second root folder.
"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from string import ascii_uppercase

from bridge.photos.scan import true_path


def drives() -> list[str]:
    roots = (f"{letter}:\\" for letter in ascii_uppercase) if sys.platform == "win32" else ()
    return [root for root in roots if os.path.isdir(root)]


def aliases(folders: Iterable[str]) -> list[tuple[str, str]]:
    """Real paths, each with the editor's name for it. The first that holds a file is the one to use."""
    theirs = {str(true_path(Path(folder))): folder for folder in folders}
    mapped = {real: drive for drive in drives() if (real := str(true_path(Path(drive)))) != drive}
    return [pair for names in (theirs, mapped) for pair in sorted(names.items(), key=lambda pair: -len(pair[0]))]
