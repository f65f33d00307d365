from concurrent.futures import ThreadPoolExecutor

import pytest

from bridge.pipeline.session import Session
from bridge.settings import Settings
from bridge.store.store import Store
from bridge.workers import describe, measure

ON_DEMAND = {submodel.name for submodel in Settings().analysis.submodels() if submodel.on_demand}


class Counting(ThreadPoolExecutor):
    """Runs the real models in this process, which saves starting a worker for each test."""

    def __init__(self):
        super().__init__(1)
        self.tasks, self.decoded, self.measured, self.closer = 0, 0, [], []
        self.described = []

    def submit(self, function, *arguments):
        self.tasks += 1
        self.described += arguments if function is describe.describe else ()
        future = super().submit(function, *arguments)
        if function is measure.measure and not future.exception():
            result = future.result()
            (self.closer if ON_DEMAND & set(result.features) else self.measured).append(set(result.features))
            self.decoded += bool(result.thumbnail)
        return future


@pytest.fixture
def session():
    with Store() as store, Counting() as executor:
        yield Session(Settings(), store, executor, 1)
