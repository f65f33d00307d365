"""The darktable plugin on a wedding of RAW+JPEG pairs, in a real darktable.

    python -m benchmarks.darktable_plugin [FRAMES] [--all]

It times darktable's own import of the wedding, its cull, and how long the plugin then takes to apply that. `--all`
times every button, also in a library ten times as large, whose other photos are rows without files. The seconds are
those until the plugin says that it is done. The CPU time includes what darktable and the background task go on to do.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.library import weddings
from bridge.editors.install import install
from bridge.folders import weights_folder
from tests.support.daemon import Daemon, serve, until
from tests.support.darktable import Darktable, darktable
from tests.support.editor_shoots import frame

PATIENCE = 3600
IDLE_SECONDS = 10
IDLE_SHARE = 0.25  # of a core
SETTINGS = ("lua/cullbridge/start_daemon=FALSE",)

IMPORT = 'require("cb_panel").actions.catalog:import(...)'
RATE = """local ids = require("cb_darktable").within(...)
for index = 1, #ids, 40 do
  require("cb_collection").expect(#ids)
  local image = dt.database.get_image(ids[index])
  require("cb_window").run(function() image.rating = image.rating < 4 and 5 or 2 end)
end
return #ids // 40"""
WATCH = 'require("cb_panel").actions:watch({ (...) }, select(2, ...))'
HAS_LABEL = """local id = require("cb_darktable").within(...)[1]
local image = id and dt.database.get_image(id)
return image and (image.red or image.yellow or image.green)"""


def come_to_rest(editor: Darktable, daemon: Daemon | None) -> float:
    """Gives darktable's CPU seconds so far."""
    state = 'return { os.clock(), #dt.collection > 0 and not require("cb_panel").actions.catalog.busy }'
    cpu = 0.0
    while True:
        time.sleep(2)
        before, (cpu, is_free) = cpu, editor.run(state, seconds=PATIENCE)
        cursor = editor.run('return require("cb_darktable").get("cursor")', seconds=PATIENCE)
        if (
            is_free
            and cpu - before < 2 * IDLE_SHARE
            and (not daemon or cursor == f"[{daemon.get('status')['cursor']}]")
        ):
            return cpu


def timed(editor: Darktable, daemon: Daemon | None, name: str, work: Callable[[], object]) -> tuple[float, float]:
    """Gives the seconds, and darktable's CPU seconds."""
    cpu, began = editor.run("return os.clock()", seconds=PATIENCE), time.perf_counter()
    work()
    seconds = time.perf_counter() - began
    cpu = come_to_rest(editor, daemon) - cpu
    print(f"{name:32}{seconds:8.1f}{cpu:8.1f}", flush=True)
    return seconds, cpu


def day(editor: Darktable, daemon: Daemon, library: Path, live: Path) -> None:
    def press(button: str) -> None:
        timed(editor, daemon, button, lambda: editor.press(button, seconds=PATIENCE))

    def correct() -> None:
        count = editor.run(RATE, library / "wedding 0", seconds=PATIENCE)
        until(lambda: time.sleep(0.5) or len(daemon.get("corrections")["corrections"]) >= count, PATIENCE)

    editor.select(live)
    timed(editor, daemon, "idle, nothing selected", lambda: time.sleep(IDLE_SECONDS))
    editor.select(library / "wedding 0")
    press("cull selection")
    timed(editor, daemon, "idle, the wedding selected", lambda: time.sleep(IDLE_SECONDS))
    for button in ("apply sidecars", "cull folder"):
        press(button)
    timed(editor, daemon, "a twentieth rated by hand", correct)
    for button in ("cull again", "teach my taste", "undo cull"):
        press(button)
    timed(editor, daemon, "watch", lambda: editor.run(WATCH, library, False, seconds=PATIENCE))
    live.mkdir()
    timed(editor, daemon, "follow live", lambda: editor.run(WATCH, live, True))
    frame(live / "new.jpg", len(list(live.parent.glob("live*"))), 0)
    timed(editor, daemon, "a new photo, until rated", lambda: until(lambda: editor.run(HAS_LABEL, live)))


def multiply(config: Path, library: Path, copies: int) -> None:
    """Repeats the library's rows, and the plugin's record of them, under other ids and folders."""
    step = 1_000_000
    with closing(sqlite3.connect(config / "library.db")) as database, database:
        for copy in range(1, copies + 1):
            shift = copy * step
            moved = {name: f"{name} + {shift}" for name in ("id", "film_id", "group_id")}
            moved["folder"] = f"'{library}/year {copy}/' || id"
            for table in ("film_rolls", "images"):
                columns = (moved.get(row[1], row[1]) for row in database.execute(f"PRAGMA table_info({table})"))
                database.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE id < {step}")
    memory = config / "cullbridge" / "memory-1.tsv"
    records = dict(line.split("\t", 1) for line in memory.read_text().splitlines() if line)
    with memory.open("a") as file:
        for copy in range(1, copies + 1):
            file.writelines(f"{int(id) + copy * step}\t{record}\n" for id, record in records.items())


def applying(editor: Darktable, library: Path, files: list[Path]) -> None:
    def own_import() -> None:
        editor.run("for _, folder in ipairs(...) do dt.database.import(folder) end", sorted({f.parent for f in files}))
        until(lambda: time.sleep(0.5) or editor.run("return #dt.database") == len(files), PATIENCE)
        editor.run('require("cb_collection").show_folder(...)', library, seconds=PATIENCE)

    def apply() -> None:
        said = editor.press("apply sidecars", seconds=PATIENCE)
        assert said == f"{len(files)} of {len(files)} photos have a verdict.", said

    floor = timed(editor, None, "darktable's own import", own_import)
    editor.select(library)
    come_to_rest(editor, None)
    cull = [sys.executable, "-m", "bridge.cli", "cull", library]
    timed(editor, None, "the cull, outside darktable", lambda: subprocess.run(cull, check=True, capture_output=True))
    cost = timed(editor, None, "applying it", apply)
    timed(editor, None, "applying it again, unchanged", apply)
    print(f"Applying takes {cost[0] / floor[0]:.2f} times as long as the import, and {cost[1] / floor[1]:.2f} its CPU.")


def main(frames: int, everything: bool) -> None:
    os.environ["CULLBRIDGE_MODELS"] = str(weights_folder())
    with tempfile.TemporaryDirectory() as name:
        folder, library = Path(name), Path(name, "library")
        os.environ["CULLBRIDGE_HOME"] = str(folder / "home")
        files = [file for raw in weddings(library, 1, frames) for file in (raw, raw.with_suffix(".JPG"))]
        install("darktable", folder / "config")
        print(f"{f'A library of {frames:,}':32} seconds  CPU of darktable")
        if not everything:
            with darktable(folder, *SETTINGS) as editor:
                applying(editor, library, files)
            return
        with serve() as daemon:
            with darktable(folder, *SETTINGS) as editor:
                timed(editor, daemon, "the plugin's import", lambda: editor.run(IMPORT, files, seconds=PATIENCE))
                day(editor, daemon, library, folder / "live")
            multiply(folder / "config", library, 9)
            print(f"A library of {10 * frames:,}")
            with darktable(folder, *SETTINGS) as editor:
                print(f"{'starting':40}{editor.run('return os.clock()'):8.1f}")
                day(editor, daemon, library, folder / "live again")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("frames", type=int, nargs="?", default=4000)
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    main(arguments.frames, arguments.all)
