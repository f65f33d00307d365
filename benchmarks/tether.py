"""From the shutter to the verdict on the page, and from a burst's first byte to all its crops.

python -m benchmarks.tether DIR     (a folder of at least 60 camera JPEGs)
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bridge.folders import weights_folder
from bridge.photos.find import scan
from tests.capture.rig import Rig
from tests.daemon.harness import until
from tests.review.browser import chromium, opened

PRESSES = 15
BURST = 20


def shutter(rig, daemon):
    seconds = []
    with chromium() as browser, opened(browser, f"{daemon.page}&view=live") as page:
        for number in range(PRESSES):
            before = set(daemon.folder.glob("*.JPG"))
            began = time.perf_counter()
            rig.press()
            (new,) = until(lambda before=before: set(daemon.folder.glob("*.JPG")) - before)
            shown = "name => document.querySelector('.live .advice')?.textContent.includes(name)"
            page.wait_for_function(shown, arg=new.stem)
            seconds.append(time.perf_counter() - began)
            time.sleep(0.5 + number / 50)  # out of step with the page's polling
    return seconds


def burst(daemon, name, paths):
    frames = [path.read_bytes() for path in paths]
    began = time.perf_counter()
    for number, data in enumerate(frames):
        daemon.http.put(f"bursts/{name}/{number}.jpg", content=data).raise_for_status()
    daemon.post(f"bursts/{name}")
    culled = time.perf_counter()
    photos = [photo for photo in daemon.get("live")["photos"] if photo["burst"] == name]
    assert len(photos) == BURST
    for photo in photos:
        daemon.get(f"photos/{photo['id']}/crops")
    return culled - began, time.perf_counter() - culled


def main(source):
    paths = [file.path for file in scan([source]).files if file.path.suffix.lower() == ".jpg"]
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary).resolve()
        os.environ.update(CULLBRIDGE_MODELS=str(weights_folder()), CULLBRIDGE_HOME=str(work / "home"))
        rig = Rig(work / "rig", paths[:PRESSES])
        with rig.tethered(work / "shoot") as daemon:
            daemon.folder = work / "shoot"
            until(lambda: daemon.get("live")["camera"]["can_trigger"])
            daemon.settle()
            seconds = shutter(rig, daemon)
            print(
                f"shutter to verdict on the page: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
            )
            for number in (1, 2):
                culling, crops = burst(daemon, f"b{number}", paths[number * BURST : (number + 1) * BURST])
                print(
                    f"burst {number} of {BURST} frames with all crops: {culling + crops:.2f} s ({crops:.2f} s of crops)"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
