"""`python -m bridge.editors.launch [NAME=VALUE...]` starts the daemon so that it outlives the editor, and returns."""

import os
import subprocess
import sys
from pathlib import Path


def launch(environment: dict[str, str]) -> None:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        [sys.executable, "-P", "-m", "bridge.cli", "serve"],
        env=os.environ | environment,
        cwd=Path.home(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


if __name__ == "__main__":
    launch(dict(argument.split("=", 1) for argument in sys.argv[1:]))
