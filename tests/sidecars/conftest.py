from types import SimpleNamespace

import pytest

from tests.support.daemon import serve
from tests.support.sidecars import photo


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(tmp_path_factory.mktemp("home")))
        with serve() as running:
            yield running


@pytest.fixture
def raw(tmp_path):
    """One RAW, and the names of its two sidecars."""
    file = photo(tmp_path / "a.CR2")
    return SimpleNamespace(file=file, files=[file], lightroom=tmp_path / "a.xmp", darktable=tmp_path / "a.CR2.xmp")
