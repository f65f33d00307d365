"""How long the plugin takes to rate, label and group a culled shoot in a real darktable.

python -m benchmarks.darktable_plugin [PHOTOS]
"""

import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from benchmarks.darktable_driver import darktable
from bridge.culling.verdict import Tier, Verdict
from bridge.editors.install import install
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer

STACK = (Tier.LIKELY, Tier.KEEP, Tier.UNLIKELY, Tier.REJECT)
RANKS = (2, 1, 3, 4)

IMPORT = "for _, path in ipairs(...) do dt.database.import(path) end"
APPLY = """
local editor = require "cb_darktable"
local start = os.clock()
require("cb_actions").new(editor):apply(editor.within(...))
return { editor.message, os.clock() - start }
"""
COUNT = """
local led = 0
for _, image in ipairs(dt.database) do
  if image.group_leader.rating == 4 and image.group_leader.green then led = led + 1 end
end
return led
"""


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, shoot = Path(name), Path(name, "shoot")
        shoot.mkdir()
        files = [shoot / f"{number:05}.jpg" for number in range(count)]
        for file in files:
            Image.effect_noise((96, 64), 50).save(file)
        install("darktable", folder / "config")
        with darktable(folder, "lua/cullbridge/start_daemon=FALSE") as editor:
            editor.run('require("cullbridge/cullbridge").destroy()')  # so that only the timed pass does the work
            start = time.perf_counter()
            editor.run(IMPORT, files, seconds=3600)
            imported = time.perf_counter() - start
            with Writer(SidecarSettings()) as writer:
                for number, file in enumerate(files):
                    stack, place = divmod(number, len(STACK))
                    verdict = Verdict(file.stem, STACK[place], 0.5, f"s{stack}", RANKS[place], len(STACK), ["sharp"])
                    writer.apply(writer.plan([file], verdict, None))
            start = time.perf_counter()
            message, cpu = editor.run(APPLY, shoot, seconds=3600)
            applied = time.perf_counter() - start
            print(f"{message} {editor.run(COUNT)} are in a group led by its keeper.")
            print(f"applying: {applied:.1f} s ({cpu:.1f} s of CPU in darktable)")
            print(f"that is {applied / imported:.2f} times darktable's import ({imported:.1f} s)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
