from concurrent.futures import ThreadPoolExecutor

import pytest

from bridge.library import Session
from bridge.settings import Settings
from bridge.store.store import Store


@pytest.fixture
def session():
    with Store() as store, ThreadPoolExecutor(1) as executor:
        yield Session(Settings(), store, executor, 1)
