"""From the shutter to the verdict on the page, a burst with all its crops, and the studio's routes.

python -m benchmarks.tether [WEDDINGS]     (of 4,000 photos, in the tethered folder already; 1 by default)
"""

import statistics
import sys
import time
from pathlib import Path

import psutil
from PIL import Image

from benchmarks.review import culled_library, timed
from models.training.sets import photo_set, pictures
from tests.support.browser import chromium, opened
from tests.support.camera_rig import Rig
from tests.support.daemon import Daemon, until

PRESSES = 15
BURST = 20
IDLE_SECONDS = 5


def shutter(rig: Rig, daemon: Daemon) -> None:
    seconds, process = [], psutil.Process(daemon.process.pid)
    with chromium() as browser, opened(browser, f"{daemon.page}&view=live") as page:
        for number in range(PRESSES):
            before = page.locator(".live .advice bdi").inner_text()
            began = time.perf_counter()
            rig.press()
            page.wait_for_function("was => document.querySelector('.live .advice bdi').textContent != was", arg=before)
            seconds.append(time.perf_counter() - began)
            time.sleep(0.5 + number / 50)  # out of step with the page's polling
        print(f"shutter to verdict on the page: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
        daemon.settle()
        print(f"idle with the live view open: {process.cpu_percent(IDLE_SECONDS):.1f}% of a core")


def burst(daemon: Daemon, name: str, paths: list[Path]) -> None:
    frames = [path.read_bytes() for path in paths]
    with timed(daemon, f"a burst of {BURST} with all crops"):
        for number, data in enumerate(frames):
            daemon.http.put(f"bursts/{name}/{number}.jpg", content=data).raise_for_status()
        daemon.post(f"bursts/{name}")
        photos = [photo for photo in daemon.get("live")["photos"] if photo["burst"] == name]
        assert len(photos) == BURST
        for photo in photos:
            daemon.get(f"photos/{photo['id']}/crops")


def routes(daemon: Daemon) -> None:
    for route in ("slideshow", "slideshow", "live"):
        with timed(daemon, f"GET {route}"):
            photos = daemon.get(route)["photos"]
    with timed(daemon, "GET slideshow/ID"):
        daemon.http.get(f"slideshow/{daemon.get('slideshow')['photos'][0]['id']}").raise_for_status()
    id = next(photo["id"] for photo in photos if daemon.get(f"photos/{photo['id']}/crops")["crops"])
    with timed(daemon, "GET photos/ID/crops/0"):
        daemon.http.get(f"photos/{id}/crops/0").raise_for_status()


def unseen(folder: Path) -> list[Path]:
    """The library has stored the real frames' features, so these are saved anew."""
    folder.mkdir()
    for path in pictures(photo_set("engagement"))[: 3 * BURST]:
        with Image.open(path) as photo:
            photo.save(folder / path.name, "JPEG", quality=92, exif=photo.getexif())
    return sorted(folder.iterdir())


def measure(work: Path, real: list[Path]) -> None:
    rig = Rig(work / "rig", real[:PRESSES])
    rig.shoot_raw_too()
    with rig.tethered(work / "library") as daemon:
        until(lambda: daemon.get("live")["camera"]["can_trigger"])
        daemon.settle()
        shutter(rig, daemon)
        for number in (1, 2):
            burst(daemon, f"b{number}", real[number * BURST : (number + 1) * BURST])
        routes(daemon)
        print(f"memory: daemon {psutil.Process(daemon.process.pid).memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    with culled_library(int(sys.argv[1]) if sys.argv[1:] else 1) as library:
        measure(library.parent, unseen(library.parent / "frames"))
