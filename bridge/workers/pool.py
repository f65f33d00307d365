"""Worker processes on this computer. One that crashes or hangs fails its own task and no other."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import connection
from multiprocessing.connection import Connection
from typing import Any

from bridge.errors import PhotoError

SECONDS_A_TASK = 120
BYTES_A_WORKER = 600 << 20


def use_one_thread() -> None:
    """Photos run side by side, so thread pools within one only get in each other's way. Call before importing numpy."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def default_count() -> int:
    """A worker for each core that we may use, as far as memory allows."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // BYTES_A_WORKER))


class WorkerPool(Executor):
    """Workers start when there is work for them. The standard pool would fail every task when one process dies."""

    def __init__(self, count: int, seconds: float = SECONDS_A_TASK) -> None:
        self.seconds = seconds
        self._threads = ThreadPoolExecutor(count, "worker")
        self._idle: deque[_Worker] = deque()
        self._all: set[_Worker] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def submit(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Future[Any]:
        return self._threads.submit(self._call, (function, args, keywords))

    def rest(self) -> None:
        """Give back the memory of all idle workers but one, which stays ready for the next photo."""
        with self._lock:
            spare = [self._idle.popleft() for _ in range(len(self._idle) - 1)]
        for worker in spare:
            self._dismiss(worker)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, running tasks are stopped too: workers write nothing, so nothing is left half done."""
        self._threads.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            self._stopped = True
            workers = list(self._all)
        for worker in workers:
            worker.process.kill()
        self._threads.shutdown()
        for worker in workers:
            self._dismiss(worker)

    def _call(self, task: tuple[Any, ...]) -> Any:
        # Twice, because a worker can die for reasons that have nothing to do with its task.
        for _ in range(2):
            worker = self._hire()
            try:
                worker.pipe.send(task)
                # On Windows, the pipe of a worker that died as it started stays open.
                if not (ready := connection.wait([worker.pipe, worker.process.sentinel], self.seconds)):
                    self._dismiss(worker)
                    raise PhotoError(f"gave up after {self.seconds:g} seconds; the file may be damaged")
                if worker.pipe not in ready:
                    raise EOFError
                result, error = worker.pipe.recv()
            except (EOFError, OSError):
                self._dismiss(worker)
                continue
            with self._lock:
                self._idle.append(worker)
            if error:
                raise error
            return result
        raise PhotoError("the worker crashed on it; the file may be damaged, or memory may have run out")

    def _hire(self) -> "_Worker":
        with self._lock:
            if self._stopped:
                raise PhotoError("the run was stopped")
            worker = self._idle.pop() if self._idle else _Worker()
            self._all.add(worker)
            return worker

    def _dismiss(self, worker: "_Worker") -> None:
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()
        with self._lock:
            self._all.discard(worker)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # LibRaw deadlocks after a fork
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    use_one_thread()
    with suppress(EOFError, OSError):  # the parent has gone
        for stream in (1, 2):  # a library's chatter must not land among the JSON rows, or across the progress bar
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        while True:
            function, args, keywords = pipe.recv()
            try:
                result, failure = function(*args, **keywords), None
            except Exception as error:
                result, failure = None, error
            pipe.send((result, failure))
