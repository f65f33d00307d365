import pytest

from tests.plugins.fake_lightroom import Lightroom
from tests.plugins.shoots import AWKWARD


@pytest.fixture
def lightroom(tmp_path):
    return Lightroom(tmp_path / "Modules")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / AWKWARD
