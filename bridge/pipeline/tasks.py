"""Feed the executor a few tasks at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from bridge.errors import CullbridgeError
from bridge.pipeline.judging.digest import culling_digest
from bridge.pipeline.session import Session, Stage
from bridge.workers.measure import OTHER_VERSION

Task = TypeVar("Task")
Result = TypeVar("Result")

# One at work and one waiting keeps a worker busy, and lets another job's photo in almost at once.
TASKS_A_WORKER = 2
STACKS_A_TASK = 25
WORTH_WORKERS = 200  # stacks; fewer are done by the time that a worker has started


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


def for_each_stack(
    session: Session,
    stage: Stage,
    function: Callable[..., Result],
    stacks: Sequence[Task],
    arguments: Callable[[Task], Sequence[Any]],
) -> Iterator[tuple[Task, Result]]:
    """Each stack with `function(*arguments(stack))`, in any order. A whole shoot's are shared among the workers."""
    if len(stacks) < WORTH_WORKERS or session.workers == 1:
        for done, stack in enumerate(stacks):
            session.progress(stage, done, len(stacks))
            yield stack, function(*arguments(stack))
        return
    waiting, done = deque(stacks[at : at + STACKS_A_TASK] for at in range(0, len(stacks), STACKS_A_TASK)), 0

    def start(task: Sequence[Task]) -> Future[list[Result]]:
        return session.executor.submit(_call_each, culling_digest(), function, list(map(arguments, task)))

    def report() -> None:
        session.progress(stage, done, len(stacks))

    for task, future in as_done(session, waiting, start, report):
        yield from zip(task, future.result(), strict=True)
        done += len(task)


def _call_each(digest: str, function: Callable[..., Result], calls: Sequence[Sequence[Any]]) -> list[Result]:
    if digest != culling_digest():  # or its verdicts would be cached as ours
        raise CullbridgeError(OTHER_VERSION)
    return [function(*arguments) for arguments in calls]
