"""One daemon and one browser for each file of tests, and a shoot of its own for each test."""

from itertools import count

import pytest

from tests.support import shoots
from tests.support.browser import FIREFOX, chromium, firefox, opened
from tests.support.daemon import serve
from tests.support.review import Shoot, expect

_DAYS = count()


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        patch.setenv("CULLBRIDGE_HOME", str(home))
        with serve() as running:
            running.home = home
            yield running


@pytest.fixture(scope="module")
def browser():
    with firefox() if FIREFOX else chromium() as running:
        yield running


@pytest.fixture
def shoot(daemon, tmp_path):
    """Three frames each of astronaut, coffee and chelsea."""
    day = next(_DAYS)
    folder = shoots.shoot(tmp_path.resolve() / "shoot", start=day * 86400, shift=day)
    daemon.cull(folder)
    return Shoot(daemon, folder)


@pytest.fixture
def page(browser, shoot):
    with opened(browser, shoot.link) as page:
        expect(page.locator(".tile")).to_have_count(9)
        yield page
