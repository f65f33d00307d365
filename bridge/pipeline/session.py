"""What every step of the pipeline works with."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bridge.photos.scan import Scan
from bridge.settings import Settings, load
from bridge.store.photos import Photo
from bridge.store.store import Store
from bridge.workers.cluster import Cluster
from bridge.workers.pool import WorkerPool, default_count


class Stage(StrEnum):
    COPYING = "copying"
    READING = "reading"
    ANALYSING = "analysing"
    STACKING = "stacking"
    COMPARING = "comparing"  # the closer look at the frames that stacks are decided by
    JUDGING = "judging"
    WRITING = "writing"


class Failure(NamedTuple):
    path: str
    cause: str


def unreadable(scan: Scan) -> list[Failure]:
    return [Failure(str(path), cause) for path, cause in scan.unreadable]


# Called with a stage, how much of it is done, and its size. It may raise, to stop the job at a safe point.
Progress = Callable[[Stage, int, int], None]
# Given photos, what to write their sidecars within.
WhileWriting = Callable[[Sequence[Photo]], AbstractContextManager[object]]


@dataclass(frozen=True)
class Session:
    """Threads may share one. `dataclasses.replace` gives a job its own progress or settings."""

    settings: Settings
    store: Store
    executor: Executor
    workers: int
    progress: Progress = lambda stage, done, total: None
    # The daemon's. It takes photos whose verdicts are stored, and whose sidecars are too many to wait for.
    write_later: Callable[[list[Photo]], None] | None = None
    # The daemon's too, so that it need not hear from the system of each sidecar that it writes itself.
    while_writing: WhileWriting = nullcontext


@contextmanager
def open_session(
    settings: Settings | None = None, workers: int | None = None, cluster: str | None = None
) -> Iterator[Session]:
    settings = settings or load()
    with Store() as store:
        executor: Executor
        if cluster:
            executor = remote = Cluster(cluster)
            workers = remote.workers
        else:
            workers = workers or settings.workers or default_count()
            executor = WorkerPool(workers)
        try:
            yield Session(settings, store, executor, workers)
        finally:
            executor.shutdown(cancel_futures=True)
