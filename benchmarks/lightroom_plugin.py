"""Each of the Lightroom plugin's commands on a wedding, with the real daemon and the tests' stand-in for the SDK.

    python -m benchmarks.lightroom_plugin [FRAMES]

The stand-in answers at once, so the calls say more than the seconds about Lightroom itself. Each row includes what the
background task then does. The other photos of the larger catalog are rows without files.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.library import weddings
from bridge.folders import weights_folder
from tests.support.daemon import Daemon, serve
from tests.support.editor_shoots import frame
from tests.support.fake_lightroom import Lightroom

IDLE_SECONDS = 10


def day(lightroom: Lightroom, daemon: Daemon, library: Path, frames: int, others: int) -> None:
    def caught_up() -> bool:
        return lightroom.app.prefs.cursor == f"[{daemon.get('status')['cursor']}]"

    def timed(name: str, work: Callable[[], object]) -> None:
        lightroom.longest_turn = lightroom.app.rules.calls = lightroom.state.undo_steps = 0
        began, cpu = time.perf_counter(), time.thread_time()
        work()
        seconds = time.perf_counter() - began
        while not caught_up():
            lightroom.idle(1)
        cpu, calls, gates = time.thread_time() - cpu, lightroom.app.rules.calls, lightroom.state.undo_steps
        print(f"{name:28}{seconds:8.1f}{cpu:8.1f}{lightroom.longest_turn:9.2f}{calls:11,}{gates:8,}", flush=True)

    def menu(title: str, *answers: object, style: str | None = "info") -> None:
        timed(title, lambda: lightroom.menu(title, *answers, style=style))

    print(f"{f'A catalog of {frames + others:,}':28} seconds     CPU  a freeze  SDK calls  writes")
    for number in range(others):
        lightroom.add(library / f"year {number // frames}" / str(number // 1000) / f"{number}.NEF")
    lightroom.state.shown_folder = str(library)
    lightroom.start()
    menu("Import and Cull", library / "wedding 0", "ok")
    rows = list(lightroom.state.rows.values())[others:]
    assert len(rows) == frames and all(row.rating for row in rows)
    timed("idle, nothing selected", lambda: lightroom.idle(IDLE_SECONDS))
    lightroom.select(*rows)
    timed("idle, the wedding selected", lambda: lightroom.idle(IDLE_SECONDS))
    menu("Apply Verdicts from Sidecars")
    menu("Undo Cull", "ok")
    menu("Cull Selection")
    menu("Cull Folder", "ok")

    def correct() -> None:
        for row in rows[::20]:
            row.rating = 5 if row.rating < 4 else 2
        while len(daemon.get("corrections")["corrections"]) < len(rows[::20]):
            lightroom.idle(0.5)

    timed("a twentieth rated by hand", correct)
    timed("Cull Selection Again", lambda: lightroom.menu("Cull Selection Again, Edited Photos Too"))
    timed("Teach My Taste", lambda: lightroom.menu("Teach My Taste from Selection"))
    lightroom.select(rows[0])
    menu("Select This Photo's Stack", style=None)
    lightroom.app.tick = str(library)
    menu("Watch Folders", "ok")
    (live := library.parent / "live").mkdir()
    menu("Follow a Live Folder", live)
    frame(live / "new.jpg", 0, 0)
    arrived = lightroom.state.rows
    timed(
        "a new photo, until rated",
        lambda: lightroom.until(lambda: (arrived[frames + others + 1] or {"rating": 0})["rating"]),
    )


def main(frames: int) -> None:
    os.environ["CULLBRIDGE_MODELS"] = str(weights_folder())
    for others in (0, 9 * frames):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            os.environ["CULLBRIDGE_HOME"] = str(folder / "home")
            weddings(folder / "library", 1, frames)
            with serve() as daemon:
                day(Lightroom(folder), daemon, folder / "library", frames, others)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4000)
