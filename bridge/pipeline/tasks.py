"""Feed the executor a few tasks at a time."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TypeVar

from bridge.pipeline.session import Session

Task = TypeVar("Task")
Result = TypeVar("Result")

# One at work and one waiting keeps a worker busy, and lets another job's photo in almost at once.
TASKS_A_WORKER = 2


def as_done(
    session: Session, waiting: deque[Task], start: Callable[[Task], Future[Result]], report: Callable[[], None]
) -> Iterator[tuple[Task, Future[Result]]]:
    """The caller may add to `waiting` meanwhile. `report` is called at least twice a second, and may stop the job."""
    running: dict[Future[Result], Task] = {}
    try:
        while waiting or running:
            report()
            while waiting and len(running) < TASKS_A_WORKER * session.workers:
                task = waiting.popleft()
                running[start(task)] = task
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()
