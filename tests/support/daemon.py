"""The real daemon, in a process of its own on loopback. For tests and benchmarks."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx


def until(condition, seconds=90):
    """Wait for a true result, and give it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def stop(process):
    process.terminate()
    try:
        process.wait(30)
    finally:
        process.kill()


class Daemon:
    def __init__(self, process, port, token):
        self.process, self.port, self.token = process, port, token
        self.url = f"http://127.0.0.1:{port}"
        self.page = f"{self.url}/#token={token}"
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=120, trust_env=False)

    def get(self, route, **query):
        return _answer(self.http.get(route, params=query or None))

    def post(self, route, **body):
        return _answer(self.http.post(route, content=json.dumps(body, default=str)))

    def finish(self, job):
        until(lambda: self.get(f"jobs/{job['id']}")["state"] not in ("queued", "running"), 600)
        return self.get(f"jobs/{job['id']}")

    def cull(self, *paths, **options):
        job = self.finish(self.post("jobs", kind="cull", paths=paths, **options))
        assert job["state"] == "done", job
        return job

    def photo(self, path):
        """Its row, once its sidecars are written. A moved file is known a moment before its photo lists it."""
        (row,) = self.post("photos", paths=[path])["photos"]
        return row if row and row.get("written") and not row["gone"] and str(path) in row["files"] else None

    def settle(self):
        """Wait until it has had nothing to do for longer than a change takes to be noticed."""
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < 0.8:
            if self.get("status")["busy"]:
                until(lambda: not self.get("status")["busy"], 600)
                quiet_since = time.monotonic()
            time.sleep(0.05)


@contextmanager
def serve(*arguments):
    """`cullbridge serve ARGUMENTS` on a free port, with the present CULLBRIDGE_HOME."""
    announced = Path(os.environ["CULLBRIDGE_HOME"], "daemon.json")
    command = [sys.executable, "-m", "bridge.cli", "serve", "--port", "0", *map(str, arguments)]
    announced.unlink(missing_ok=True)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            until(lambda: announced.exists() or process.poll() is not None)
            assert process.poll() is None, "the daemon did not start"
            address = json.loads(announced.read_text())
            daemon = Daemon(process, address["port"], address["token"])
            with daemon.http:
                yield daemon
        finally:
            stop(process)


@contextmanager
def waiting_calls(daemon, count):
    """Sockets on which `GET /changes` waits for the next change."""
    query = f"cursor={daemon.get('changes')['cursor']}&wait=60&token={daemon.token}"
    with ExitStack() as stack:
        callers = [stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port), 50)) for _ in range(count)]
        for caller in callers:
            caller.sendall(f"GET /api/v1/changes?{query} HTTP/1.1\r\nHost: 127.0.0.1:{daemon.port}\r\n\r\n".encode())
        yield callers


def _answer(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json()
