"""How soon the daemon answers, and what it costs while idle. Use an idle machine."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.library import weddings
from models.training.sets import photo_set, pictures
from tests.support import derived_shoots
from tests.support.daemon import Daemon, serve, until

IDLE_SECONDS = 15


def arrivals(title: str, photos: list[Path], folder: Path) -> None:
    """From the end of each copy to its sidecar."""
    delays = []
    for photo in photos:
        (folder / photo.name).write_bytes(photo.read_bytes())
        began = time.perf_counter()
        until((folder / f"{photo.name}.xmp").exists)
        delays.append(time.perf_counter() - began)
        time.sleep(0.3)
    print(f"file to sidecar, {title}: median {statistics.median(delays):.2f} s (target 1), worst {max(delays):.2f} s")


def backlog_left(daemon: Daemon) -> int:
    jobs = daemon.get("status")["jobs"]
    return sum(job["total"] - job["done"] for job in jobs if (job["kind"], job["stage"]) == ("backlog", "analysing"))


def latency(work: Path) -> None:
    photos, watched = pictures(photo_set("engagement")), work / "watched"
    (work / "card").mkdir()
    derived_shoots.long_day(photos, work / "card", 4000)
    (watched / "tethered").mkdir(parents=True)
    with serve(watched) as daemon:
        daemon.settle()
        arrivals("idle", photos[:20], watched / "tethered")
        (work / "card").rename(watched / "card")
        arrivals("as 4,000 photos land", photos[20:30], watched / "tethered")
        until(lambda: backlog_left(daemon))
        arrivals("during their analysis", photos[30:50], watched / "tethered")
        print(f"  {backlog_left(daemon):,} were still to analyse")


def verdicts(work: Path) -> None:
    raws = weddings(work / "library", 1, 5000)
    with serve() as daemon:
        daemon.cull(work / "library")
        began = time.perf_counter()
        rows = daemon.post("photos", paths=raws)["photos"]
        print(f"verdicts for {sum(map(bool, rows)):,} photos: {time.perf_counter() - began:.2f} s (target 1)")


def idle(work: Path) -> None:
    """Empty files will do: an idle daemon opens none."""
    for number in range(100_000):
        folder = work / "archive" / str(number // 10_000) / str(number // 250)
        if number % 250 == 0:
            folder.mkdir(parents=True)
        (folder / f"{number}.CR3").touch()
    (work / "home").mkdir()
    for poll in ("false", "true"):
        (work / "home" / "settings.toml").write_text(f"daemon.poll = {poll}")
        with serve(work / "archive") as daemon:
            daemon.settle()
            time.sleep(3)
            family = [psutil.Process(daemon.process.pid), *psutil.Process(daemon.process.pid).children()]
            before = sum(sum(member.cpu_times()[:2]) for member in family)
            time.sleep(IDLE_SECONDS)
            share = (sum(sum(member.cpu_times()[:2]) for member in family) - before) / IDLE_SECONDS
            (folder,) = daemon.get("folders")["folders"]
            print(f"idle, {folder['state']} {folder['waiting']:,} photos: {share:.2%} of a core (target 1%)")


def main() -> None:
    parts = {part.__name__: part for part in (latency, verdicts, idle)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as work:
            os.environ["CULLBRIDGE_HOME"] = str(Path(work, "home"))
            parts[name](Path(work).resolve())


if __name__ == "__main__":
    main()
