"""Writing marks for a wedding of RAW+JPEG pairs, against the floor: reading each sidecar and replacing it.

python -m benchmarks.marks [PHOTOS]     (4,000 by default; the files are tiny, and nothing is analysed)
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bridge import library
from bridge.culling.verdict import Tier
from bridge.settings import Settings
from bridge.sidecars.ownership.buckets import for_stars
from bridge.store.photos import Photo
from bridge.store.store import Store
from tests.support.stored_wedding import wedding


def floor(folder: Path) -> None:
    for sidecar in map(str, list(folder.glob("*.xmp"))):
        with open(sidecar, "rb") as old, open(sidecar + "~", "wb") as new:
            new.write(old.read())
        os.replace(sidecar + "~", sidecar)


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as root, Store(Path(root, "home")) as store, ThreadPoolExecutor(1) as executor:
        session, folder = library.Session(Settings(), store, executor, 1), Path(root).resolve() / "wedding"
        wedding(session, folder, count)
        times, done = {}, list[Any]()

        def timed(title: str, action: Callable[[list[Photo]], object]) -> None:
            photos, wall, cpu = store.photos.in_shoot("day"), time.perf_counter(), time.process_time()
            done.append(action(photos))
            times[title] = time.perf_counter() - wall, time.process_time() - cpu

        timed("first sidecars", partial(library.write_sidecars, session))
        timed("nothing changed", partial(library.write_sidecars, session))
        fifth = store.photos.in_shoot("day")[::5]
        store.photos.put([replace(one, verdict=replace(one.verdict, tier=Tier.LIKELY)) for one in fifth if one.verdict])
        timed("a quota moves one in five", partial(library.write_sidecars, session))
        timed("stars for all", lambda photos: library.mark(session, photos, partial(for_stars, 1)))
        timed("its undo", lambda _: done[-1].undo(session))
        timed("floor", lambda _: floor(folder))
    for title, (wall, cpu) in times.items():
        print(f"{title:28}{wall:6.2f} s  {cpu:6.2f} s of CPU  {wall / times['floor'][0]:5.1f} floors")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
