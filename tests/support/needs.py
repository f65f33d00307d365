"""Things that a test needs from outside the project: it skips without them, and fails instead in CI."""

import importlib
import importlib.util
import os
import shutil

import pytest

from models.training.sets import SHARED


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")


def shared(relative=""):
    path = SHARED / relative
    if not path.exists():
        missing(f"{path} (CULLBRIDGE_TEST_DATA names the folder of test data)")
    return path


def program(name):
    return shutil.which(name) or missing(f"the program {name}")


def module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"the Python package {name}")
    return importlib.import_module(name)
