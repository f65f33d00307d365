from types import SimpleNamespace

import pytest

from tests.support.sidecars import photo


@pytest.fixture
def raw(tmp_path):
    """One RAW, and the names of its two sidecars."""
    file = photo(tmp_path / "a.CR2")
    return SimpleNamespace(file=file, files=[file], lightroom=tmp_path / "a.xmp", darktable=tmp_path / "a.CR2.xmp")
