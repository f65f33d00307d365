"""Where Cullbridge keeps its own files."""

import os
from pathlib import Path

import platformdirs

APP = "cullbridge"


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def state_folder() -> Path:
    """The database, profiles, logs and the daemon's token."""
    return _chosen("CULLBRIDGE_HOME") or platformdirs.user_data_path(APP, appauthor=False)


def settings_path() -> Path:
    return (_chosen("CULLBRIDGE_HOME") or platformdirs.user_config_path(APP, appauthor=False)) / "settings.toml"


def weights_folder() -> Path:
    """Downloaded weights. Not in the cache folder: a cleaner that empties it would strand an offline user."""
    return _chosen("CULLBRIDGE_MODELS") or state_folder() / "models"
