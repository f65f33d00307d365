"""`python -m bridge.editors.launch [NAME=VALUE...]` starts the daemon so that it outlives the editor, and returns."""

import os
import subprocess
import sys
from pathlib import Path

# -P, or a folder named bridge in the working directory could be taken for ours.
SERVE = ("-P", "-m", "bridge.cli", "serve")
_FOLDER_VARIABLES = ("CULLBRIDGE_HOME", "CULLBRIDGE_MODELS", "XDG_DATA_HOME", "XDG_CONFIG_HOME")


def folder_variables() -> dict[str, str]:
    """Those that say where our files are. An editor or a session manager does not have this shell's environment."""
    chosen = [name for name in _FOLDER_VARIABLES if os.environ.get(name)]
    return {name: str(Path(os.environ[name]).expanduser().absolute()) for name in chosen}


def command() -> list[str]:
    settings = (f"{name}={folder}" for name, folder in folder_variables().items())
    return [sys.executable, "-P", "-m", "bridge.editors.launch", *settings]


def launch(environment: dict[str, str]) -> None:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        [sys.executable, *SERVE],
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
