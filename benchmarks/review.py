"""Every action and route of the review page, on a wedding of 4,000, in Chromium without a GPU. Use an idle machine.

python -m benchmarks.review [WEDDINGS] [--keep-in DIR]     (1 by default; DIR may be shared with `scale`)
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.library import add_keep_in, wedding_library
from models.training.sets import photo_set, pictures
from tests.support import derived_shoots
from tests.support.browser import chromium, opened
from tests.support.daemon import Daemon, serve

FRAMES = 25
PACE = 600  # milliseconds a frame: a brisk review

# `until` gives the time of the frame after the one in which a condition holds.
_HELPERS = """
const frame = () => new Promise(requestAnimationFrame), all = (css) => [...document.querySelectorAll(css)];
const until = async (holds, end = performance.now() + 300_000) => {
  do if ((await frame()) > end) throw new Error(`never held: ${holds}`); while (!holds());
  await frame();
  return performance.now();
};
const {state} = await import("/static/js/state.js");
const drawn = (css) => all(css).length && all(css).every((image) => image.dataset.route == "" || image.naturalWidth);
const press = (name) => document.body.dispatchEvent(new KeyboardEvent("keydown", {
  key: name.split("+").at(-1), ctrlKey: name.includes("Ctrl"), shiftKey: name.includes("Shift"), bubbles: true}));
const choose = (css, value, event) => Object.assign(all(css)[0], {value}).dispatchEvent(new Event(event));"""
_SAVED, _PANES, _GRID = "!state.unsaved", "drawn('.panes :is(.preview, .full)')", "drawn('.tile img')"
_SEARCH = "all('.find')[0].dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}))"
_MOMENT, _CLOSE = "'[aria-label=Moment]'", "all('dialog').forEach((dialog) => dialog.close())"
_LOADED = "all('%s').some((part) => part.innerText && !part.querySelector('.late'))"
# The open shoot, ten times over, in the page alone.
_TENFOLD = """const {receive, saved} = await import("/static/js/shoot.js");
receive(state.order.flatMap(({id}) => [...Array(9).keys()].map((n) => ({...saved(id), id: id + n,
  stack: saved(id).stack + n, taken: saved(id).taken + 1e5 * (n + 1)}))))"""
_HOLD = "for (let n = 0; n < 90; n++) { press('%s'); await new Promise((go) => setTimeout(go, 33)) }"

# A title, what leads up to it, what is timed, and what holds when it is over.
ACTIONS = [
    ("a screen of thumbnails decoded anew", "", "all('.grid')[0].scrollTop = 50000; await frame()", _GRID),
    ("filter by bucket", "", r"press('\\')", "true"),
    ("find by name", r"all('.filters .tabs button')[0].click()", "choose('.find', '12', 'input')", "true"),
    ("search by content, first", "choose('.find', 'a kiss', 'input')", _SEARCH, "state.found"),
    ("search by content, again", "choose('.find', 'a bridge', 'input')", _SEARCH, "state.found"),
    ("filter by moment", "choose('.find', '', 'input')", f"choose({_MOMENT}, state.moments[0], 'change')", "true"),
    ("next left to decide", f"choose({_MOMENT}, '', 'change')", "press('j')", "true"),
    ("settings", "", "press(',')", "all('.scale').length"),
    ("what the keepers cover", _CLOSE, "all('.quota button')[1].click()", "all('.coverage b').length"),
    ("export dialog", _CLOSE, "press('Shift+e')", _LOADED % "dialog"),
    ("people", _CLOSE, "press('w')", _LOADED % ".everyone"),
    ("topics", "", "press('t')", _LOADED % ".topics"),
    ("best only", "press('g')", "press('s')", "true"),
    ("loupe", "press('s')", "press('e')", _PANES),
    ("100%", "", "press('z')", _PANES),
    ("compare", "press('z')", "press('c')", _PANES),
    ("survey", "", "press('n')", _PANES),
    ("loupe after 3 s of a held arrow", "press('e');" + _HOLD % "ArrowRight", "", _PANES),
    ("grid after 3 s of a held arrow", "press('g');" + _HOLD % "ArrowDown", "", _GRID),
    (
        "open a shoot",
        "choose('.shoots', '', 'change')",
        "choose('.shoots', state.shoots[0].id, 'change')",
        "all('.tile').length",
    ),
]
EDITS = [
    ("a decision shown", "for (let n = 0; n < 5; n++) press('PageDown')", "press('Shift+x')", "true"),
    ("a decision saved", "", "press('Shift+p')", _SAVED),
    ("undo", "", "press('Ctrl+z')", _SAVED),
    ("merge", "", "press('Ctrl+g')", _SAVED),
    ("best frame", "press('ArrowRight')", "press('Shift+s')", _SAVED),
    ("split", "", "press('Ctrl+Shift+g')", _SAVED),
    ("select all", "", "press('Ctrl+a')", "true"),
    ("stars for all", "", "press('3')", f"{_SAVED} && state.order.every((photo) => photo.yours)"),
    ("undo of that", "press('Ctrl+d')", "press('Ctrl+z')", f"{_SAVED} && state.order.some((one) => !one.yours)"),
    ("first quota, keep 800", "", "choose('.quota [type=number]', 800, 'change')", f"state.quota && {_SAVED}"),
    ("keep 750", "", "choose('.quota [type=number]', 750, 'change')", f"state.quota < 780 && {_SAVED}"),
    ("auto", "", "all('.quota button')[0].click()", _SAVED),
]
IN_THE_PAGE = [
    ("next photo", "", "press('ArrowRight')", "true"),
    ("a decision shown", "", "press('x')", "true"),
    ("filter by bucket", "", r"press('\\')", "true"),
    ("find by name", "", "choose('.find', '12', 'input')", "true"),
]


@contextmanager
def timed(daemon: Daemon, title: str):
    """Set the list's one item to the milliseconds, if they were measured in the page."""
    process, took = psutil.Process(daemon.process.pid), []
    cpu, began = sum(process.cpu_times()[:2]), time.perf_counter()
    yield took
    wall, cpu = (time.perf_counter() - began) * 1000, (sum(process.cpu_times()[:2]) - cpu) * 1000
    print(f"{title:44}{took[0] if took else wall:7.0f} ms, daemon CPU {cpu:6.0f} ms", flush=True)


def run(page, script: str):
    return page.evaluate(f"async () => {{ {_HELPERS}\n{script} }}")


def act(daemon: Daemon, page, actions) -> None:
    for title, before, action, over in actions:
        page.wait_for_timeout(1000)
        daemon.settle()  # the sidecars of the action before may still be on their way
        run(page, f"await until(() => {_SAVED}); {before}")
        with timed(daemon, title) as took:
            took.append(run(page, f"const at = performance.now(); {action}; return await until(() => {over}) - at"))


def new_thumbnails(daemon: Daemon, folder: Path) -> None:
    """A screen of a real shoot that was never looked at: from the cull's own decode, then with those deleted."""
    daemon.cull(folder)
    shoot = next(shoot["id"] for shoot in daemon.get("shoots")["shoots"] if shoot["folder"] == str(folder))
    with chromium() as browser:
        for title in ("new thumbnails, from the cull", "new thumbnails, without the cull's"):
            with opened(browser, f"{daemon.page}&shoot={shoot}") as page:
                run(page, f"await until(() => {_GRID})")
                act(daemon, page, [(title, "", "all('.grid')[0].scrollTop = 1e6; await frame()", _GRID)])
            shutil.rmtree(Path(os.environ["CULLBRIDGE_HOME"], "analysed"), ignore_errors=True)


@contextmanager
def restoring(rows: list[dict], spare: Path):
    """Put their own files back afterwards, so that the library can be used again."""
    kept = {file: spare / f"{row['id']} {Path(file).name}" for row in rows for file in row["files"]}
    for file, link in kept.items():
        os.link(file, link)
    try:
        yield
    finally:
        for file, link in kept.items():
            link.replace(file)


def put_pictures(rows: list[dict], photos: list[Path]) -> None:
    """The derived frames are tiny. Real ones take their places, and each is decoded as if never seen."""
    for number, row in enumerate(rows):
        for file in row["files"]:
            os.unlink(file)
            os.link(photos[number % len(photos)], file)


def routes(daemon: Daemon, shoot: str, rows: list[dict]) -> None:
    row = next(row for row in rows[len(rows) // 2 :] if row["faces"])
    names = {shoot: "ID", row["id"]: "ID", row["stack"]: "ID", str(cursor := daemon.get("status")["cursor"]): "N"}
    for route in (
        *("status", "folders", "shoots", f"shoots/{shoot}/tiles", f"shoots/{shoot}/tiles?since={cursor}"),
        *(f"stacks/{row['stack']}", f"shoots/{shoot}/coverage", f"settings?shoot={shoot}"),
        *(f"photos/{row['id']}/{kind}" for kind in ("thumbnail", "preview", "full", "faces", "crops")),
    ):
        title = route
        for value, name in names.items():
            title = title.replace(value, name)
        for turn in ("", ", again"):
            with timed(daemon, f"GET {title}{turn}"):
                daemon.http.get(route).raise_for_status()
    with timed(daemon, "POST folders/browse"):
        daemon.post("folders/browse", path=os.path.dirname(row["path"]) + os.sep)


def next_frames(page, title: str, key: str) -> None:
    delays = []
    for _ in range(FRAMES):
        page.wait_for_timeout(PACE)
        delays.append(
            run(page, f"const at = performance.now(); press('{key}'); return await until(() => {_PANES}) - at")
        )
    print(f"{title}: median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms (target 100)")


def megabytes(daemon: Daemon) -> None:
    tabs = [one for one in psutil.Process().children(recursive=True) if "--type=renderer" in " ".join(one.cmdline())]
    tab, server = max(one.memory_full_info().uss for one in tabs), psutil.Process(daemon.process.pid).memory_info().rss
    print(f"memory: tab {tab / 1e6:.0f} MB, daemon {server / 1e6:.0f} MB")


def edits(daemon: Daemon) -> None:
    """Before the files are swapped, since a mark is not written beside another photo's file."""
    with chromium() as browser, opened(browser, daemon.page) as page:
        run(page, f"await until(() => {_GRID})")
        act(daemon, page, EDITS)
    daemon.settle()


def views(daemon: Daemon, real: list[Path], spare: Path) -> None:
    small, large = derived_shoots.copied(real, spare / "9 MP"), derived_shoots.camera_sized(real[:8], spare / "24 MP")
    shoot = daemon.get("shoots")["shoots"][0]["id"]
    rows = daemon.get("photos", shoot=shoot)["photos"]
    with restoring(rows, spare), chromium() as browser:
        put_pictures(rows, large)
        routes(daemon, shoot, rows)
        for visit in ("first", "second"):
            with timed(daemon, f"{visit} visit, usable (target 1,000)") as took, opened(browser, daemon.page) as page:
                took.append(run(page, "return await until(() => all('.tile.current').length)"))
        with opened(browser, daemon.page) as page:
            run(page, f"await until(() => {_GRID})")
            megabytes(daemon)
            act(daemon, page, ACTIONS)
            megabytes(daemon)
            run(page, f"press('Home'); {_TENFOLD}")
            act(daemon, page, [(f"40,000 in one shoot: {title}", *rest) for title, *rest in IN_THE_PAGE])
        with opened(browser, f"{daemon.page}&view=loupe") as page:
            run(page, f"await until(() => {_PANES}); press('End')")
            page.wait_for_timeout(2000)
            next_frames(page, "previous frame, 24 MP", "ArrowLeft")
            put_pictures(rows, small)
            run(page, "press('Home')")
            next_frames(page, "next frame, 9 MP", "ArrowRight")
            megabytes(daemon)


@contextmanager
def culled_library(count: int, keep_in: Path | None = None):
    with wedding_library(count, keep_in) as folder:
        with serve() as daemon:  # not the one that is measured, whose memory is to be the page's doing
            for added in daemon.get("folders")["folders"]:  # other runs leave some that have gone
                daemon.http.post("folders/remove", json={"path": added["path"]})
            daemon.cull(folder)
        yield folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weddings", type=int, nargs="?", default=1)
    add_keep_in(parser)
    asked, real = parser.parse_args(), photo_set("engagement")
    with (
        culled_library(asked.weddings, asked.keep_in) as library,
        tempfile.TemporaryDirectory(dir=library.parent) as spare,
        serve() as daemon,
    ):
        edits(daemon)
        views(daemon, pictures(real), Path(spare))
        new_thumbnails(daemon, shutil.copytree(real, Path(spare, "real")))


if __name__ == "__main__":
    main()
