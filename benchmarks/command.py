"""Run the installed command as a user does, and measure it from outside. Linux only: it pins cores."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bridge.folders import weights_folder


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu: float  # seconds, of the command and all its workers
    megabytes: list[float]  # that the largest worker has to itself, through the run
    output: str


def _own_bytes(process: psutil.Process) -> int:
    """Without mapped files, such as libraries and the scene model, which all workers share."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def cullbridge(home: Path, *arguments: object, cores: int = 2) -> Run:
    program = shutil.which("cullbridge", path=Path(sys.executable).parent) or "cullbridge"
    environment = {**os.environ, "CULLBRIDGE_HOME": str(home), "CULLBRIDGE_MODELS": str(weights_folder())}
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    before, began = os.times(), time.perf_counter()
    command = psutil.Popen(
        [program, *map(str, arguments)],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    megabytes = []
    while True:
        try:
            output, complaints = command.communicate(timeout=0.25)
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                megabytes.append(max(map(_own_bytes, command.children()), default=0) / 1e6)
    seconds, after = time.perf_counter() - began, os.times()
    if command.returncode:
        raise SystemExit(complaints)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(seconds, cpu, megabytes, output)
