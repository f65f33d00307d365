"""The workers of a Dask cluster, behind the same interface as this computer's own."""

import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from bridge.errors import CullbridgeError, PhotoError
from bridge.workers.pool import SECONDS_A_TASK

SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 20
TASKS_A_THREAD = 2  # one at work and one on its way


class Cluster(Executor):
    """Dask gives a dead worker's tasks to the others. A task whose first argument is a file's path needs that file."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise CullbridgeError("--cluster needs Dask; install Cullbridge with the extra `cluster`") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters comes back as an error
        self._address, self._stopped = address, threading.Event()
        try:
            self._client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise CullbridgeError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            self.workers = self._wait_for_workers()
        except BaseException:
            self._client.close()
            raise
        self._threads = ThreadPoolExecutor(TASKS_A_THREAD * self.workers, "cluster")

    def submit(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Future[Any]:
        return self._threads.submit(self._call, _RemoteCall(function, args, keywords))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """The cluster itself goes on running."""
        self._threads.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        self._stopped.set()
        self._threads.shutdown()
        self._client.close()

    def _call(self, task: "_RemoteCall") -> Any:
        from distributed import KilledWorker

        task.note_size()
        try:
            future = self._client.submit(task.run, pure=False)
            # Its wait in the queue counts too, and a worker's first task may download weights.
            for _ in range(5 * SECONDS_A_TASK):
                with suppress(TimeoutError):
                    result, error = future.result(timeout=1)
                    break
                if self._stopped.is_set():
                    raise PhotoError("the run was stopped")
                self._wait_for_workers()
            else:
                raise PhotoError(f"the cluster gave no answer in {5 * SECONDS_A_TASK} seconds")
        except KilledWorker:
            raise PhotoError("several workers crashed on it; the file may be damaged") from None
        except CullbridgeError:
            raise
        except (Exception, CancelledError) as fault:
            advice = "Is it still up, with this version of Cullbridge on the scheduler and on every worker?"
            raise CullbridgeError(f"the cluster at {self._address} failed ({fault!r}). {advice}") from fault
        if isinstance(error, _Unseen) and task.note_size():
            return self._call(task)
        if error:
            raise error
        return result

    def _wait_for_workers(self) -> int:
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline or self._stopped.wait(0.2):
                raise CullbridgeError(f"the scheduler at {self._address} has no workers; start some with `dask worker`")
        return threads


class _Unseen(CullbridgeError):
    pass


class _RemoteCall:
    """An object, so that Dask does not look through the arguments for names of its own tasks."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._function, self._args, self._keywords = function, args, keywords
        self._path = args[0] if args and isinstance(args[0], str | os.PathLike) else None
        self._size: int | None = None

    def note_size(self) -> bool:
        """On the coordinator. True if the file is not as it was."""
        before, self._size = self._size, self._size_here()
        return self._size != before

    def run(self) -> tuple[Any, CullbridgeError | None]:
        """On a worker. A failure is returned, since Dask would log a raised one with all its arguments."""
        from distributed import get_worker

        try:
            if self._size_here() != self._size:
                advice = "every worker needs the photos at the same path as this computer"
                raise _Unseen(f"the worker {get_worker().address} cannot see {self._path}; {advice}")
            return self._function(*self._args, **self._keywords), None
        except CullbridgeError as error:
            return None, error

    def _size_here(self) -> int | None:
        try:
            return os.path.getsize(self._path) if self._path else None
        except OSError:
            return None
