"""The review page on a shoot of 5,000 photos, in Chromium without a GPU. Use an idle machine."""

import os
import statistics
import tempfile
from pathlib import Path

from benchmarks import shoots
from benchmarks.library import weddings
from models.training.sets import photo_set, pictures
from tests.daemon.harness import Daemon, serve
from tests.review.browser import chromium, opened

PHOTOS = 5000
FRAMES = 25
PACE = 600  # milliseconds a frame: a brisk review

# Both give the milliseconds until the frame after the one in which a condition holds.
_WAIT = """const frame = () => new Promise(requestAnimationFrame), all = (css) => [...document.querySelectorAll(css)];
const until = async (holds) => { while (!holds()) await frame(); await frame(); return performance.now() };"""
_LOADED = f"""async () => {{ {_WAIT}
  const usable = await until(() => all(".tile.current").length);
  return [usable, await until(() => all(".tile img").every((image) => image.dataset.state === "ready"))] }}"""
_NEXT = f"""async (key) => {{ {_WAIT}
  const began = performance.now(), [image] = all(".panes .preview"), before = image.dataset.route;
  document.body.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
  return await until(() => image.dataset.route !== before && image.complete && image.naturalWidth) - began }}"""


def put_pictures(daemon: Daemon, photos: list[Path]) -> None:
    """The derived frames are tiny. Real ones take their places, and each is decoded as if never seen."""
    (shoot,) = daemon.get("shoots")["shoots"]
    for number, row in enumerate(daemon.get("photos", shoot=shoot["id"])["photos"]):
        for file in row["files"]:
            os.unlink(file)
            os.link(photos[number % len(photos)], file)


def next_frames(page, title: str, key: str) -> None:
    delays = []
    for _ in range(FRAMES):
        page.wait_for_timeout(PACE)
        delays.append(page.evaluate(_NEXT, key))
    print(f"{title}: median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms")


def main() -> None:
    real = pictures(photo_set("engagement"))
    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        os.environ["CULLBRIDGE_HOME"] = str(work / "home")
        weddings(work / "library", 1, PHOTOS)
        with serve() as daemon, chromium() as browser:
            daemon.cull(work / "library")
            put_pictures(daemon, shoots.copied(real, work / "9 MP"))
            for visit in ("first", "second", "third"):
                with opened(browser, daemon.page) as page:
                    usable, whole = page.evaluate(_LOADED)
                    print(f"{visit} visit: usable in {usable:.0f} ms (target 1,000), all thumbnails in {whole:.0f} ms")
            with opened(browser, f"{daemon.page}&view=loupe") as page:
                page.wait_for_selector('.preview[data-state="ready"]')
                next_frames(page, "next frame, 9 MP (target 100)", "ArrowRight")
                put_pictures(daemon, shoots.camera_sized(real[:8], work / "24 MP"))
                page.keyboard.press("End")
                next_frames(page, "previous frame, 24 MP", "ArrowLeft")


if __name__ == "__main__":
    main()
