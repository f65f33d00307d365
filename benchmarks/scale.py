"""Time the verbs and the API on 4,000-frame weddings, after analysis. `--weddings 10` is a library."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from benchmarks.library import weddings
from tests.support.daemon import Daemon, serve, waiting_calls
from tests.support.shoots import command


def verb(title: str, *arguments: object) -> None:
    began = time.perf_counter()
    process = subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    seconds, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    print(f"{title:44} {seconds:7.2f} s {cpu:7.2f} s of CPU {used.ru_maxrss / 1000:5.0f} MB", flush=True)
    if status:
        raise SystemExit(f"`cullbridge {' '.join(map(str, arguments))}` failed")


def routes(folder: Path, raws: list[Path]) -> None:
    with serve() as daemon:
        process = psutil.Process(daemon.process.pid)

        def timed(title: str, call: Callable[[], object]) -> None:
            began, before = time.perf_counter(), sum(process.cpu_times()[:2])
            call()
            seconds, cpu = time.perf_counter() - began, sum(process.cpu_times()[:2]) - before
            print(
                f"{title:44} {seconds:7.2f} s {cpu:7.2f} s of CPU {process.memory_info().rss / 1e6:5.0f} MB", flush=True
            )

        daemon.settle()
        shoot, marks = daemon.photo(raws[0])["shoot"], _corrections(daemon, raws[:500])
        timed("POST /folders", lambda: daemon.post("folders", path=folder))
        timed("  and its catch-up, with 0.8 s of quiet", daemon.settle)
        for route in ("status", "folders", "shoots", "jobs", "profiles"):
            timed(f"GET /{route}", lambda route=route: daemon.get(route))
        with waiting_calls(daemon, 200):
            timed("GET /status, with 200 calls waiting", lambda: daemon.get("status"))
        timed("POST /photos, 4,000 paths", lambda: daemon.post("photos", paths=raws[:4000]))
        timed("GET /photos, one wedding", lambda: daemon.get("photos", shoot=shoot))
        timed("GET /changes, 1,000 rows", lambda: daemon.get("changes", cursor=0))
        timed("POST /corrections, 500 photos", lambda: daemon.post("corrections", photos=marks))
        timed("GET /corrections", lambda: daemon.get("corrections"))
        timed("POST /jobs, one photo", lambda: daemon.cull(raws[1000]))
        timed("POST /jobs, a selection of 4,000", lambda: daemon.cull(*raws[:4000]))
        timed("POST /jobs, follow 4,000", lambda: daemon.finish(daemon.post("jobs", kind="follow", paths=raws[:4000])))
        timed("POST /jobs, undo 100", lambda: daemon.finish(daemon.post("jobs", kind="undo", paths=raws[500:600])))
        timed("POST /jobs, a wedding's folder", lambda: daemon.cull(raws[0].parents[2]))
        review_routes(daemon, timed, raws[600:4000])
        timed("POST /learn", lambda: daemon.finish(daemon.post("learn", profile="wide")))
        timed("POST /folders/remove", lambda: daemon.post("folders/remove", path=folder))
        timed("  and two seconds of rest", lambda: time.sleep(2))


def _corrections(daemon: Daemon, raws: list[Path]) -> list[dict]:
    """Of a photographer who likes wide frames."""
    rows = daemon.post("photos", paths=raws)["photos"]
    return [{"path": row["path"], "stars": 5 if row["subject_area"] < 0.25 else 2} for row in rows]


def review_routes(daemon: Daemon, timed: Callable[[str, Callable[[], object]], None], raws: list[Path]) -> None:
    row = next(row for row in daemon.post("photos", paths=raws)["photos"] if row["rank"] == 2 and row["faces"])
    photo, shoot, edits = row["id"], row["shoot"], []
    pictures = (f"photos/{photo}/{part}" for part in ("thumbnail", "preview", "full", "faces", "crops"))
    for route in (f"shoots/{shoot}/tiles", f"stacks/{row['stack']}", f"photos/{photo}", *pictures, "live", "slideshow"):
        timed(f"GET /{_named(route)}", lambda route=route: daemon.http.get(route).raise_for_status())
    for change in ({"action": "stars", "stars": 5}, {"action": "best"}, {"action": "split"}):
        post = partial(daemon.post, "edits", photos=[photo], **change)
        timed(f"POST /edits, {change['action']}", lambda post=post: edits.append(post()))
    timed("POST /edits/ID/undo", lambda: daemon.post(f"edits/{edits[-1]['edit']}/undo"))
    timed("POST /shoots/ID/keep, 880", lambda: daemon.post(f"shoots/{shoot}/keep", count=880))
    timed("  and its sidecars, with 0.8 s of quiet", daemon.settle)
    for part in ("coverage", "about", "people"):
        timed(f"GET /shoots/ID/{part}", partial(daemon.get, f"shoots/{shoot}/{part}"))
    timed("POST /edits, split under that quota", partial(daemon.post, "edits", photos=[photo], action="split"))
    names = ", ".join(raw.stem for raw in raws[:500])
    timed("POST /shoots/ID/names, 500", partial(daemon.post, f"shoots/{shoot}/names", text=names))
    timed("POST /topics", lambda: daemon.finish(daemon.post("topics")))
    for route in ("topics", "topics/0", f"topics/photos/{photo}/like"):
        timed(f"GET /{_named(route)}", lambda route=route: daemon.get(route))


def _named(route: str) -> str:
    return re.sub("[0-9a-f]{12,}", "ID", route)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weddings", type=int, default=1)
    count = parser.parse_args().weddings
    with tempfile.TemporaryDirectory() as work:
        os.environ["CULLBRIDGE_HOME"] = str(Path(work, "home"))
        folder = Path(work, "library").resolve()
        raws = weddings(folder, count, 4000)
        print(f"{len(raws):,} photos, each RAW+JPEG with three sidecars")
        verb("cull, all but the analysis", "cull", folder)
        verb("cull again", "cull", folder)
        verb("cull again --json", "cull", folder, "--json")
        verb("cull --keep 20%", "cull", folder, "--keep", "20%")
        verb("cull again, with that quota", "cull", folder)
        verb("cull --dry-run", "cull", folder, "--dry-run")
        verb("explain", "explain", raws[len(raws) // 2])
        verb("doctor", "doctor")
        verb("select", "select", folder)
        verb("find", "find", folder, "a kiss")
        verb("export the keepers", "export", folder, "--to", Path(work, "export"))
        verb("topics", "topics", folder, "--json")
        routes(folder, raws)
        verb("learn", "learn", folder, "--profile", "wide")
        folder = folder.rename(folder.with_name("renamed"))
        verb("cull, renamed", "cull", folder)
        verb("undo", "undo", folder)


if __name__ == "__main__":
    main()
