"""Long work, one job after another, with progress and cancel."""

import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from bridge.errors import CullbridgeError
from bridge.library import Failure, Session, Stage
from bridge.store.errors import describe

log = logging.getLogger(__name__)

JOBS_REMEMBERED = 50
MAX_WAITING = 100
FAILURES_SHOWN = 100


class Cancelled(Exception):
    pass


@dataclass
class Job:
    id: str
    kind: str
    state: str = "queued"  # then running, and at last done, failed or cancelled
    stage: str | None = None
    done: int = 0
    total: int = 0
    message: str = ""
    failures: list[Failure] = field(default_factory=list)
    request: object = None  # what was asked, to know it again
    cancelled: bool = False  # set it, and the job stops at its next safe point

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def row(self) -> dict[str, Any]:
        shown = [{"path": path, "error": cause} for path, cause in self.failures[:FAILURES_SHOWN]]
        row = vars(self) | {"failures": shown, "failed": len(self.failures)}
        del row["request"]
        if row.pop("cancelled") and self.state == "queued":
            row["state"] = "cancelled"
        return row


# It gets a session that reports to the job, and gives the closing message.
Work = Callable[[Session, Job], str]


class Jobs:
    """What the user asks for has its own thread, so it never waits for a backlog."""

    def __init__(self, session: Callable[[], Session], give_way: Callable[[], None]) -> None:
        self._session, self._give_way = session, give_way
        self._threads = {background: ThreadPoolExecutor(1, "job") for background in (False, True)}
        self._writer = ThreadPoolExecutor(1, "write")
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self.stopping = False

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def get(self, id: str) -> Job | None:
        return self._jobs.get(id)

    def submit(self, kind: str, work: Work, background: bool = False, request: object = None) -> Job:
        """A `request` that is already being worked on, as after a double click, gets that job."""
        with self._lock:
            for job in self._jobs.values():
                if request and job.request == request and job.active and not job.cancelled:
                    return job
            if not background and sum(job.active for job in self._jobs.values()) >= MAX_WAITING:
                raise CullbridgeError(f"{MAX_WAITING} jobs are waiting already")
            for old in [job for job in self._jobs.values() if not job.active][:-JOBS_REMEMBERED]:
                del self._jobs[old.id]
            job = Job(secrets.token_hex(6), kind, request=request)
            self._jobs[job.id] = job
            if not self.stopping:
                self._threads[background].submit(self._run, job, work, background)
        return job

    def finish_edit(self, work: Work) -> None:
        """For the rest of an edit that has been answered. It waits behind no job, and nothing stops it halfway."""
        with self._lock:
            job = Job(secrets.token_hex(6), "write")
            self._jobs[job.id] = job
            if not self.stopping:
                self._writer.submit(self._run, job, work, True)

    def stop(self) -> None:
        with self._lock:
            self.stopping = True
        for thread in self._threads.values():
            thread.shutdown(cancel_futures=True)
        self._writer.shutdown()

    def _run(self, job: Job, work: Work, background: bool) -> None:
        def progress(stage: Stage, done: int, total: int) -> None:
            if total:
                job.stage, job.done, job.total = stage, done, total
            self._give_way()
            if (job.cancelled or self.stopping) and job.kind != "write":
                raise Cancelled

        job.state = "running"
        try:
            if job.cancelled and not background:  # a backlog has to set its files aside first
                raise Cancelled
            session = replace(self._session(), progress=progress)
            job.message, state = session.store.repairing(lambda: work(session, job)), "done"
        except Cancelled:
            job.message, state = "Cancelled.", "cancelled"
        except (CullbridgeError, OSError, sqlite3.Error) as error:
            job.message, state = describe(error), "failed"
        except Exception as error:
            log.exception("job %s failed", job.id)
            job.message, state = f"A fault in Cullbridge stopped it ({error!r}); the log has details.", "failed"
        job.state, job.request = state, None
        log.info("%s %s: %s", job.kind, state, job.message)
