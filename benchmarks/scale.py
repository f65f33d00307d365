"""Time the verbs and the API, after analysis, on libraries of 4,000-frame weddings. It prints one table."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.library import FRAMES, add_keep_in, wedding_library, weddings
from tests.support.daemon import Daemon, serve, until, waiting_calls
from tests.support.shoots import command


class Library:
    """A folder of weddings with a home of its own, and what has been timed in it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.work, self.times = folder, folder.parent, dict[str, str]()

    def wedding(self) -> Path:
        """The one that is edited. It is the last, since `learn` reads only the latest photos."""
        return max(self.folder.glob("wedding *"), key=lambda folder: int(folder.name.split()[1]))

    def raws(self) -> list[Path]:
        return sorted(self.wedding().glob("*/*/*.RAF"))

    def note(self, title: str, seconds: float, cpu: float, memory: int) -> None:
        title = re.sub("[0-9a-f]{12,}", "ID", title)
        self.times[title] = f"{seconds:7.2f} {cpu:7.2f} {memory / 1e6:5.0f}"
        print(f"{title:48}{self.times[title]}", file=sys.stderr, flush=True)

    def verb(self, title: str, *arguments: object) -> None:
        began = time.perf_counter()
        process = subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"`cullbridge {' '.join(map(str, arguments))}` failed")
        self.note(title, time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)

    @contextmanager
    def served(self) -> Iterator["Served"]:
        with serve() as daemon:
            daemon.settle()
            yield Served(self, daemon)


class Served:
    """A library's daemon. The CPU time of a call is that of the daemon and its workers."""

    def __init__(self, library: Library, daemon: Daemon) -> None:
        self.library, self.daemon, self.process = library, daemon, psutil.Process(daemon.process.pid)
        self.raws = library.raws()
        self.shoot = daemon.photo(self.raws[0])["shoot"]

    def timed(self, title: str, call: Callable[[], Any]) -> Any:
        began, before = time.perf_counter(), self._cpu()
        result = call()
        self.library.note(title, time.perf_counter() - began, self._cpu() - before, self.process.memory_info().rss)
        return result

    def get(self, route: str, note: str = "", **query: object) -> Any:
        return self.timed(f"GET /{route}{note}", partial(self.daemon.get, route, **query))

    def post(self, route: str, note: str = "", **body: object) -> Any:
        """If it starts a job, until that is done."""

        def call() -> Any:
            answer = self.daemon.post(route, **body)
            if "state" in answer and "id" in answer:
                answer = self.daemon.finish(answer)
                assert answer["state"] == "done", answer
            return answer

        return self.timed(f"POST /{route}{note}", call)

    def settle(self, title: str) -> None:
        self.timed(f"  {title}, with 0.8 s of quiet", self.daemon.settle)

    def open_shoot(self) -> list[dict]:
        """As the page does, after which the daemon watches its sidecars."""
        tiles = self.get(f"shoots/{self.shoot}/tiles")["tiles"]
        time.sleep(1)
        self.settle("a look at its sidecars")
        return tiles

    def _cpu(self) -> float:
        return sum(sum(one.cpu_times()[:4]) for one in (self.process, *self.process.children()))


def first(library: Library) -> None:
    library.verb("cull, all but the analysis", "cull", library.folder)


def again(library: Library) -> None:
    library.verb("cull again", "cull", library.folder)
    library.verb("cull again --json", "cull", library.folder, "--json")
    library.verb("cull --dry-run", "cull", library.folder, "--dry-run")


def quota(library: Library) -> None:
    library.verb("cull --keep 20%", "cull", library.folder, "--keep", "20%")
    library.verb("cull --keep auto", "cull", library.folder, "--keep", "auto")


def verbs(library: Library) -> None:
    folder, raws = library.folder, library.raws()
    library.verb("explain", "explain", raws[len(raws) // 2])
    library.verb("doctor", "doctor")
    library.verb("select", "select", folder)
    library.verb("find", "find", folder, "a kiss")
    library.verb("topics", "topics", folder, "--json")
    with tempfile.TemporaryDirectory() as spare:
        (names := Path(spare, "names.txt")).write_text("\n".join(raw.name for raw in raws[:50]))
        library.verb("export the keepers", "export", folder, "--to", Path(spare, "keepers"))
        library.verb("export 50 names a wedding", "export", folder, "--to", Path(spare, "named"), "--names", names)


def plugins(library: Library) -> None:
    with library.served() as api:
        daemon, raws = api.daemon, api.raws
        api.post("folders", path=library.folder)
        api.settle("its catch-up")
        for route in ("status", "folders", "shoots", "jobs", "profiles"):
            api.get(route)
        with waiting_calls(daemon, 200):
            api.get("status", ", with 200 calls waiting")
        rows = api.post("photos", ", 4,000 paths", paths=raws)["photos"]
        api.get("photos", ", one wedding", shoot=api.shoot)
        api.get("changes", ", 1,000 rows", cursor=0)
        likes_wide = [{"path": row["path"], "stars": 5 if row["subject_area"] < 0.25 else 2} for row in rows[:500]]
        api.post("corrections", ", 500 photos", photos=likes_wide)
        api.get("corrections")
        api.post("jobs", ", one photo", kind="cull", paths=[raws[700]])
        api.post("jobs", ", a selection of 4,000", kind="cull", paths=raws)
        api.post("jobs", ", follow 4,000", kind="follow", paths=raws)
        api.post("jobs", ", undo 100", kind="undo", paths=raws[500:600])
        api.post("jobs", ", a wedding's folder", kind="cull", paths=[library.wedding()])
        api.post("learn", profile="wide")
        api.post("folders/remove", path=library.folder)
        api.timed("  two seconds of rest", partial(time.sleep, 2))
    library.verb("learn", "learn", library.folder, "--profile", "wide")
    library.verb("cull again, after those", "cull", library.folder)  # the page shows the library again


def page(library: Library) -> None:
    with library.served() as api:
        tiles, shoot = api.open_shoot(), f"shoots/{api.shoot}"
        row = next(row for row in api.daemon.post("photos", paths=api.raws[600:700])["photos"] if row["rank"] == 2)
        for route in (f"stacks/{row['stack']}", f"photos/{row['id']}", "live", "slideshow"):
            api.get(route)
        for part in ("coverage", "about", "chapters", "people"):
            api.get(f"{shoot}/{part}")
        api.get(f"{shoot}/chapters", ", again")
        api.post(f"{shoot}/names", ", 500", text=", ".join(raw.stem for raw in api.raws[:500]))
        for change in ({"action": "stars", "stars": 5}, {"action": "best"}, {"action": "split"}):
            edit = api.post("edits", f", {change['action']}", photos=[row["id"]], **change)["edit"]
            api.post(f"edits/{edit}/undo", f", {change['action']}")
        for count, title in ((800, "first"), (750, "a small change")):
            api.post(f"{shoot}/keep", f", {title}", count=count)
            api.settle(f"the sidecars of keep {count}")
        edit = api.post("edits", ", split under that quota", photos=[row["id"]], action="split")["edit"]
        api.post(f"{shoot}/keep", ", after that split", count=700)
        api.daemon.post(f"edits/{edit}/undo")
        api.daemon.post(f"{shoot}/keep", count=None)
        api.daemon.settle()
        edit = api.post("edits", ", stars for 4,000", photos=[tile["id"] for tile in tiles], action="stars", stars=3)
        api.settle("the rest of those stars")
        api.post(f"edits/{edit['edit']}/undo", ", stars for 4,000")
        api.settle("the rest of that undo")
        with tempfile.TemporaryDirectory() as spare:
            api.post("export", ", 800 photos", photos=[tile["id"] for tile in tiles[::5]], to=spare)


def search(library: Library) -> None:
    with library.served() as api:
        api.timed(
            "GET /find, until loaded",
            lambda: until(lambda: api.daemon.get("find", text="a kiss")["state"] == "ready", 600),
        )
        api.get("find", ", once loaded", text="a ring")
        api.post("topics")
        api.get("topics")
        photo = api.get("topics/0")["photos"][0]
        api.get(f"topics/photos/{photo['id']}/like")


def shoots(library: Library) -> None:
    with library.served() as api:
        tiles, shoot = api.open_shoot(), f"shoots/{api.shoot}"
        api.post(f"{shoot}/name", name="Anna and Ben")
        api.settle("the rest of the renaming")
        _, second = api.post(f"{shoot}/split", at=tiles[len(tiles) // 2]["id"])["message"].split()
        api.settle("the rest of the split")
        api.post(f"{shoot}/merge", shoots=[second])
        api.settle("the rest of the merge")
        right, wrong = ({"shoot": api.shoot, "camera": name} for name in sorted({tile["camera"] for tile in tiles}))
        right, wrong = api.post("clocks/pair", right=right, wrong=wrong)["likely"]
        api.post("clocks/fix", right=right, wrong=wrong)
        api.settle("the rest of the fix")
        api.post("clocks/unfix", photo=wrong)
        api.settle("the rest of the unfix")


def people(library: Library) -> None:
    for title in ("people, one wedding", "people again"):
        library.verb(title, "people", library.wedding())
    with library.served() as api:
        route = f"shoots/{api.shoot}/people"
        api.open_shoot()
        one, other = (person["id"] for person in api.get(route, ", with them on")["people"][:2])
        api.post(f"{route}/edits", ", name", action="name", people=[one], name="Anna")
        api.post(f"{route}/edits", ", hide", action="hide", people=[other])
        api.settle("the sidecars of that")
        api.post(f"{route}/save-names")
        api.post(f"{route}/forget")
    library.verb("cull, which judges the forgotten anew", "cull", library.folder)


def ingest(library: Library) -> None:
    card, copies = library.work / "card", library.work / "ingested"
    weddings(card, 1, FRAMES, first=100)
    library.verb("ingest and cull a card of 4,000", "ingest", card, "--to", copies)
    library.verb("ingest that card again", "ingest", card, "--to", copies)
    for folder in (card, copies):
        shutil.rmtree(folder)


def rename(library: Library) -> None:
    library.folder = library.folder.rename(f"{library.folder}+")
    library.verb("cull, renamed", "cull", library.folder)


def undo(library: Library) -> None:
    library.verb("undo", "undo", library.folder)


def main() -> None:
    every = (first, again, quota, verbs, page, search, shoots, plugins, people, ingest, rename, undo)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weddings", type=int, nargs="+", default=[1], help="a size for each column, such as 1 10")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=parts,
        default=list(parts),
        help="run `first` before them, also after `undo` or an update",
    )
    add_keep_in(parser)
    asked, columns = parser.parse_args(), {}
    for count in asked.weddings:
        with wedding_library(count, asked.keep_in) as folder:
            library = Library(folder)
            for name in asked.only:
                parts[name](library)
            columns[f"{count * FRAMES:,} photos"] = library.times
    print(f"{'':48}" + "   ".join(f"{size:>21}" for size in columns))
    print(f"{'':48}" + "   ".join(f"{'wall s':>7} {'CPU s':>7} {'MB':>5}" for _ in columns))
    for title in library.times:
        print(f"{title:48}" + "   ".join(times[title] for times in columns.values()))


if __name__ == "__main__":
    main()
