"""A real darktable under Xvfb that runs pieces of Lua on request, for the benchmark and the tests."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

from tests.support import needs

_LOOP = """
dt = require "darktable"
local folder = os.getenv("DRIVER_FOLDER")
local json = dofile(os.getenv("DRIVER_JSON"))
dt.control.dispatch(function()
  while not dt.control.ending do
    local file = io.open(folder .. "/order.json")
    if file then
      local order = json.decode(file:read("a"))
      file:close()
      os.remove(folder .. "/order.json")
      local ok, result = xpcall(function()
        return assert(load(order.code))(table.unpack(order.arguments))
      end, debug.traceback)
      file = io.open(folder .. "/reply.new", "w")
      file:write(json.encode { ok = ok, result = result })
      file:close()
      os.rename(folder .. "/reply.new", folder .. "/reply.json")
    end
    dt.control.sleep(20)
  end
end)
"""

_LOOK = """
local folder, found = ..., {}
for _, image in ipairs(dt.database) do
  if image.path == folder then
    local colours, tags = {}, {}
    for _, colour in ipairs { "red", "yellow", "green", "blue", "purple" } do
      if image[colour] then colours[#colours + 1] = colour end
    end
    for _, tag in ipairs(dt.tags.get_tags(image)) do
      if not tag.name:find("^darktable|") then tags[#tags + 1] = tag.name end
    end
    table.sort(tags)
    found[image.filename .. ("+"):rep(image.duplicate_index)] = {
      id = image.id, stars = image.rating, label = table.concat(colours, ","), tags = table.concat(tags, ","),
      leader = image.group_leader.filename, rights = image.rights,
    }
  end
end
return found
"""


class Darktable:
    def __init__(self, folder: Path, process: subprocess.Popen[bytes]) -> None:
        self.folder, self.process = folder, process

    def log(self) -> str:
        return (self.folder / "log.txt").read_text(errors="replace")

    def run(self, code: str, *arguments: Any, seconds: float = 180) -> Any:
        """The code has `dt`, and its arguments as `...`."""
        order, reply = self.folder / "order.new", self.folder / "reply.json"
        order.write_text(json.dumps({"code": code, "arguments": arguments}, default=str))
        order.rename(self.folder / "order.json")
        deadline = time.monotonic() + seconds
        while not reply.exists():
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise RuntimeError(f"darktable did not answer:\n{self.log()[-6000:]}")
            time.sleep(0.02)
        answer = json.loads(reply.read_bytes())
        reply.unlink()
        if not answer["ok"]:
            raise RuntimeError(answer["result"])
        return answer.get("result")

    def rounds(self, count: int = 2) -> None:
        """Lets the plugin's background task go round, however long that takes."""
        code = """local live = require("cb_panel").actions.live
        local goal = live.rounds + ...
        while live.rounds <= goal do dt.control.sleep(50) end"""
        self.run(code, count)

    def add(self, *paths: Path) -> None:
        """darktable saves a RAW's sidecar again when it first makes a thumbnail, so that is done at once."""
        code = """for _, path in ipairs { ... } do
          local image = dt.database.import(path)
          if path:find("%.dng$") then image:generate_cache(true, 0, 0) end
        end"""
        self.run(code, *paths)

    def look(self, folder: Path, *keys: str) -> dict[str, Any]:
        """By file name, with a + for each duplicate."""
        rows = self.run(_LOOK, folder)
        return {name: tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]] for name, row in rows.items()}

    def change(self, path: Path, code: str) -> Any:
        """`code` has the `image`."""
        return self.run(f"local image = dt.database.get_image(...) {code}", self.look(path.parent, "id")[path.name])

    def shown(self) -> set[str]:
        """The names of the files on the lighttable."""
        code = "local names = {} for _, image in ipairs(dt.collection) do names[image.filename] = true end return names"
        return set(self.run(code))

    def export(self, path: Path) -> Path:
        """With the export module's button and its default settings. Gives where the file will be."""
        code = """dt.gui.selection { image }
        for _, name in ipairs { "export", "start export" } do -- newer versions have the second
          dt.gui.action("lib/export/" .. name, 0, "", "", 1)
        end"""
        self.change(path, code)
        return path.parent / "darktable_exported" / f"{path.stem}.jpg"

    def select(self, folder: Path) -> None:
        """The photos in and below it."""
        code = """local images = {}
        while require("cb_collection").is_aside() do dt.control.sleep(100) end
        for index, id in ipairs(require("cb_darktable").within(...)) do images[index] = dt.database.get_image(id) end
        dt.gui.selection(images)
        for _ = 1, 600 do
          if #dt.gui.action_images == #images then return end
          dt.control.sleep(100)
        end
        error(#dt.gui.action_images .. " of them are selected")"""
        self.run(code, folder)

    def press(self, button: str, folder: Path | None = None, seconds: float = 90) -> str:
        """With a folder's photos selected. Gives its closing message."""
        if folder:
            self.select(folder)
        code = """local editor = require "cb_darktable"
        editor.message = nil
        require("cb_panel").press(...)
        while not editor.message do dt.control.sleep(50) end
        return editor.message"""
        return self.run(code, button, seconds=seconds)


def opened(folder: Path) -> contextlib.AbstractContextManager[Darktable]:
    """For a test, which starts any daemon itself."""
    for program in ("darktable", "xvfb-run"):
        needs.program(program)
    return darktable(folder, "lua/cullbridge/start_daemon=FALSE")


@contextlib.contextmanager
def darktable(folder: Path, *settings: str) -> Iterator[Darktable]:
    """Its configuration, plugin and library are in folder/config. Settings are KEY=VALUE."""
    # On a busy machine, darktable's own start-up script can call the window before that runs, and hang.
    for attempts_left in (3, 2, 1, 0):
        with _started(folder, settings) as editor:
            try:
                editor.run("return", seconds=30)
            except RuntimeError:
                if attempts_left:
                    continue
                raise
            yield editor
            return


@contextlib.contextmanager
def _started(folder: Path, settings: tuple[str, ...]) -> Iterator[Darktable]:
    config = folder / "config"
    config.mkdir(parents=True, exist_ok=True)
    (folder / "driver.lua").write_text(_LOOP)
    command = ["xvfb-run", "-a", "-s", "-screen 0 1400x1000x24", "darktable", "--disable-opencl", "-d", "lua"]
    command += [
        "--configdir",
        str(config),
        "--cachedir",
        str(folder / "cache"),
        "--library",
        str(config / "library.db"),
    ]
    # A new darktable 5.0 starts with a filter that hides every photo that has a sidecar.
    for setting in ("lua/_scripts_install/dont_show=TRUE", "plugins/lighttable/filtering/off0=1", *settings):
        command += ["--conf", setting]
    command += ["--luacmd", "dofile(os.getenv('DRIVER_FOLDER') .. '/driver.lua')"]
    environment = os.environ | {"HOME": str(folder), "NO_AT_BRIDGE": "1", "DRIVER_FOLDER": str(folder)}
    environment["DRIVER_JSON"] = str(resources.files("bridge.plugins") / "shared" / "cb_json.lua")
    with (folder / "log.txt").open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)
    try:
        yield Darktable(folder, process)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)  # lets Xvfb remove its lock
            time.sleep(0.3)
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        for lock in config.glob("*.lock"):
            lock.unlink()
