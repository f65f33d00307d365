"""Long work, one job after another, with progress and cancel."""

import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from bridge.errors import CullbridgeError
from bridge.library import Failure, Outcome, Session, Stage, Tally
from bridge.store.errors import describe

log = logging.getLogger(__name__)

JOBS_REMEMBERED = 50
MAX_WAITING = 100
FAILURES_SHOWN = 100


class Cancelled(Exception):
    pass


def failure_rows(failures: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"path": path, "error": cause} for path, cause in failures]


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

    def take(self, results: Iterable[Outcome | Failure], tally: Tally) -> str:
        """Work through a cull's results, and give its summary."""
        for result in results:
            self.failures += tally.add(result)
        return "\n".join(tally.undo_summary() if self.kind == "undo" else tally.summary())

    def row(self) -> dict[str, Any]:
        row = vars(self) | {"failures": failure_rows(self.failures[:FAILURES_SHOWN]), "failed": len(self.failures)}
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
        # A job of the kind "write" is the rest of an edit. It waits behind no other, and nothing stops it halfway.
        self._threads = {lane: ThreadPoolExecutor(1, "job") for lane in ("asked", "background", "write")}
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
                lane = "write" if kind == "write" else "background" if background else "asked"
                self._threads[lane].submit(self._run, job, work, background)
        return job

    def stop(self) -> None:
        with self._lock:
            self.stopping = True
        for lane, thread in self._threads.items():
            thread.shutdown(cancel_futures=lane != "write")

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
            self._give_way()  # to the request that started it, which has yet to answer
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
