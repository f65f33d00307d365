from concurrent.futures import ThreadPoolExecutor

import pytest

from bridge.pipeline.session import Session
from bridge.settings import Settings
from bridge.store.store import Store
from bridge.workers import measure


class Counting(ThreadPoolExecutor):
    """Runs the real models in this process, which saves starting a worker for each test."""

    def __init__(self):
        super().__init__(1)
        self.tasks, self.measured = 0, []

    def submit(self, function, *arguments):
        self.tasks += 1
        future = super().submit(function, *arguments)
        if function is measure.measure and not future.exception():
            self.measured.append(set(future.result().features))
        return future


@pytest.fixture
def session():
    with Store() as store, Counting() as executor:
        yield Session(Settings(), store, executor, 1)
