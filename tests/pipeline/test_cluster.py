"""A real scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest

from bridge.errors import CullbridgeError
from bridge.pipeline.session import Stage, open_session
from bridge.settings import Settings
from bridge.store.store import Store
from bridge.submodels.scene import exposure
from bridge.workers import cluster
from tests.support import needs
from tests.support.daemon import until
from tests.support.shoots import SCENES, cullbridge, culled, frame, shoot

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts a scheduler, and gives its address and a function that starts a worker."""
    distributed = needs.module("distributed")
    with ExitStack() as stack:

        def start(*arguments):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", "dask", *arguments, *LOOPBACK], **quiet)
            )
            stack.callback(process.kill)
            return process

        def workers(count):
            options = ["--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path / "dask")]
            processes = [start("worker", address, *options) for _ in range(count)]
            with distributed.Client(address) as client:
                client.wait_for_workers(count, timeout=120)
            return processes

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(file))
        address = json.loads(until(lambda: file.exists() and file.read_text().endswith("}") and file.read_text()))[
            "address"
        ]
        yield address, workers, scheduler


def test_the_same_verdicts_as_a_local_run_though_a_worker_is_killed(dask, session, tmp_path):
    address, start_workers, _ = dask
    folder, workers = shoot(tmp_path / "shoot", SCENES), start_workers(2)

    def kill_one_halfway(stage, done, total):
        if stage is Stage.ANALYSING and done >= total / 2:
            workers[0].kill()

    with open_session(Settings(), cluster=address) as remote, Store(tmp_path / "other home") as store:
        assert remote.workers == 2
        verdicts = culled(replace(remote, store=store, progress=kill_one_halfway), folder)
    assert workers[0].wait() != 0
    assert verdicts == culled(session, folder, dry_run=True)


def test_each_fault_of_a_cluster_is_named(dask, tmp_path, monkeypatch):
    address, start_workers, scheduler = dask
    with monkeypatch.context() as patch, pytest.raises(CullbridgeError, match="has no workers"):
        patch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0.3)
        cluster.Cluster(address)
    start_workers(1)
    photo = frame(tmp_path / "shoot" / "a.jpg")
    with open_session(Settings(), cluster=address) as remote:
        # The worker has another working folder, so it sees nothing at this path.
        monkeypatch.chdir(photo.parent)
        with pytest.raises(CullbridgeError, match=r"the worker tcp://127.0.0.1:\d+ cannot see a.jpg"):
            remote.executor.submit(os.path.getsize, "a.jpg").result()
        monkeypatch.setattr(exposure, "SUBMODEL", replace(exposure.SUBMODEL, weights=("backbone",)))
        with pytest.raises(CullbridgeError, match="another version"):
            culled(remote, photo.parent)
        scheduler.kill()
        with pytest.raises(CullbridgeError, match="Is it still up"):
            culled(remote, photo.parent)


def test_an_unreachable_scheduler_is_named(tmp_path):
    needs.module("distributed")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = cullbridge("cull", tmp_path, "--cluster", f"127.0.0.1:{closed.getsockname()[1]}")
    assert result.returncode == 2
    assert result.stderr.startswith("cullbridge: cannot reach a Dask scheduler") and result.stderr.count("\n") == 1


def test_topics_are_the_same_on_a_cluster(dask, tmp_path):
    address, start_workers, _ = dask
    folder = shoot(tmp_path / "archive", SCENES)
    start_workers(1)
    elsewhere = {**os.environ, "CULLBRIDGE_HOME": str(tmp_path / "other home")}
    remote = cullbridge("topics", folder, "--json", "--cluster", address, env=elsewhere)
    assert (remote.returncode, len(remote.stdout.splitlines())) == (0, 12)
    assert remote.stdout == cullbridge("topics", folder, "--json").stdout
