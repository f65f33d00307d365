"""A session whose progress shows on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from bridge.cli.output import say
from bridge.library import Session, Stage, open_session
from bridge.settings import Settings

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_A_LINE = 10
SECONDS_UNSEEN = 0.3  # a bar for a shorter stage would only flicker


@contextmanager
def shown_session(
    settings: Settings | None = None, workers: int | None = None, cluster: str | None = None
) -> Iterator[Session]:
    """The bar is there only while a stage is under way, so what is printed between stages does not cross it."""
    meter = _Meter()
    try:
        with open_session(settings, workers, cluster) as session:
            yield replace(session, progress=meter)
    finally:
        meter.close()


class _Meter:
    """A bar on a terminal. In a log, a line now and then."""

    def __init__(self) -> None:
        self._stage: Stage | None = None
        self._bar: Progress | None = None
        self._began = self._last_line = 0.0
        self._first = 0

    def __call__(self, stage: Stage, done: int, total: int) -> None:
        now = time.monotonic()
        if stage is not self._stage or done <= self._first:  # the wait for workers to start says nothing of the rate
            self._stage, self._began, self._first = stage, now, done
            self._last_line = self._last_line or now
        if done >= total:
            self.close()
            return
        text = f"{done:,} of {total:,}"
        if done > self._first and now > self._began:
            rate = (done - self._first) / (now - self._began)
            text += f", {rate:.1f} a second, {timedelta(seconds=round((total - done) / rate))} left"
        if sys.stderr.isatty():
            if not self._bar and stage is not Stage.ANALYSING and now - self._began < SECONDS_UNSEEN:
                return
            bar = self._bar = self._bar or _started_bar()
            bar.update(bar.task_ids[0], description=stage.capitalize(), completed=done, total=total, text=text)
        elif now - self._last_line >= SECONDS_A_LINE:
            self._last_line = now
            say(f"{stage.capitalize()} {text}", error=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._stage = None


def _started_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    columns = "{task.description}", BarColumn(), "{task.fields[text]}"
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5)
    bar.add_task("", text="")
    bar.start()
    return bar
