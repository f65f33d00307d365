import os
import time

import psutil
import pytest

from bridge.errors import PhotoError
from bridge.workers.pool import WorkerPool


def test_a_crash_fails_only_its_own_task():
    with WorkerPool(2) as pool:
        before, crash, after = pool.submit(pow, 2, 3), pool.submit(os._exit, 9), pool.submit(pow, 2, 4)
        with pytest.raises(PhotoError, match="crashed"):
            crash.result()
        assert (before.result(), after.result()) == (8, 16)


def test_a_hang_fails_only_its_own_task():
    with WorkerPool(1, seconds=0.5) as pool:
        with pytest.raises(PhotoError, match="gave up"):
            pool.submit(time.sleep, 1000).result()
        pool.seconds = 60
        assert pool.submit(pow, 2, 3).result() == 8


def test_a_worker_that_died_idle_costs_nothing():
    with WorkerPool(1) as pool:
        first = pool.submit(os.getpid).result()
        psutil.Process(first).kill()
        assert pool.submit(os.getpid).result() != first


def test_workers_start_only_as_needed_and_stop_at_once():
    pool = WorkerPool(4)
    (worker,) = {pool.submit(os.getpid).result() for _ in range(5)}
    pool.submit(time.sleep, 1000)
    pool.shutdown(cancel_futures=True)
    assert not psutil.pid_exists(worker)
