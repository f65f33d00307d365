"""Python from the Microsoft Store keeps the files that it makes under AppData in a private folder.

It still sees them in their usual place, but an editor does not. Their real path shows where they are.
"""

import os
import subprocess
from pathlib import Path

from bridge.errors import CullbridgeError


def hidden_at(path: Path) -> Path | None:
    """Where the file really is, if other programs cannot see it at this path."""
    real = Path(os.path.realpath(path))
    return real if "LocalCache" in real.parts and "LocalCache" not in path.parts else None


def reveal(files: list[Path]) -> None:
    """Moves hidden files to their usual place, by a program of Windows' own, whose files are not redirected."""
    for file in files:
        if hidden := hidden_at(file):
            command = ["robocopy", str(hidden.parent), str(file.parent), file.name, "/IS", "/R:0"]
            if subprocess.run(command, capture_output=True).returncode >= 8:  # robocopy's lower codes are successes
                raise CullbridgeError(f"cannot copy {hidden} to {file.parent}; install Cullbridge with another Python")
            hidden.unlink()
