import os

import pytest
from hypothesis import HealthCheck, settings

from bridge.folders import weights_folder

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

os.environ.pop("PYTHONUNBUFFERED", None)  # the commands that tests start must buffer as they do for users

# Every test gets a new home, but the weights are downloaded once.
os.environ["CULLBRIDGE_MODELS"] = str(weights_folder())


@pytest.fixture(autouse=True, scope="session")
def never_the_real_home(tmp_path_factory):
    os.environ["CULLBRIDGE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CULLBRIDGE_HOME", str(folder))
    return folder
