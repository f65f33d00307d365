import pytest

from tests.support.editor_shoots import AWKWARD
from tests.support.fake_lightroom import Lightroom


@pytest.fixture
def lightroom(tmp_path):
    return Lightroom(tmp_path / "Modules")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / AWKWARD
