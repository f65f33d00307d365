"""The installed plugin under real Lua 5.1, with a strict stand-in for Lightroom's SDK and real files and HTTP."""

import os
import subprocess
import time
from pathlib import Path

import httpx

from bridge.editors.install import install
from tests.support import needs

HERE = Path(__file__).parent / "lightroom"


class Host:
    """What Lua asks of the machine."""

    now = staticmethod(time.monotonic)
    parent = staticmethod(os.path.dirname)
    may_execute = False
    cancel = False  # the photographer has pressed the cross on the progress bar

    def __init__(self):
        self.client = httpx.Client(trust_env=False, timeout=120)

    def kind(self, path):
        return "file" if os.path.isfile(path) else os.path.isdir(path) and "directory"

    def read(self, path):
        return Path(path).read_bytes() if os.path.isfile(path) else None

    def size(self, path):
        return os.path.getsize(path) if os.path.exists(path) else None

    def files(self, folder, pattern):
        return "\n".join(str(path) for path in Path(folder).glob(pattern) if path.is_file())

    def execute(self, command):
        return subprocess.run(command, shell=True).returncode if self.may_execute else 127

    def http(self, url, body, headers):
        try:
            response = self.client.request("POST" if body else "GET", url, content=body, headers=dict(headers))
        except httpx.TransportError:
            return None, None
        return response.status_code, response.content


class Lightroom:
    def __init__(self, folder):
        self.lua = needs.module("lupa.lua51").LuaRuntime(unpack_returned_tuples=True)
        self.host = Host()
        self.app = self.lua.execute(
            (HERE / "sdk.lua").read_text(), self.host, str(HERE), str(install("lightroom", folder))
        )
        self.state = self.app.state
        self.longest_turn = 0  # Lightroom's window stands still while a task has its turn

    def add(self, path, **marks):
        return self.state.add(self.lua.table(path=str(path), **marks))

    def rows(self):
        return {Path(row.path).name: row for row in self.state.rows.values() if not row.isVirtualCopy}

    def marks(self):
        return {name: (row.rating, row.label) for name, row in self.rows().items()}

    def stacks(self):
        """The names in each stack, top first."""
        return sorted({tuple(Path(m.path).name for m in row.stack.values()) for row in self.rows().values()})

    def collection(self, name):
        return {Path(path).name for path in self.state.collections[f"Cullbridge/{name}"] or ()}

    def select(self, *rows):
        self.state.selected = self.lua.table(*(row.photo for row in rows))

    def hurry(self):
        """The background task's rounds then take a twentieth of the time."""
        self.host.now = lambda: 20 * time.monotonic()

    def start(self):
        self.app.prefs.start_daemon = False
        self.app.run(self.app.info.LrInitPlugin)

    def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it did not happen in time: {list(self.app.bezels.values())}"
            began = time.thread_time()
            if not self.app.tasks.step():
                time.sleep(0.002)
            self.longest_turn = max(self.longest_turn, time.thread_time() - began)
            assert not self.app.tasks.faults[1], self.app.tasks.faults[1]

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > deadline)

    def rounds(self, count=2):
        """Lets the background task go round, however long that takes."""
        goal = self.app.tasks.naps + count
        self.until(lambda: self.app.tasks.naps >= goal)

    def finish(self):
        task = self.app.last_task
        self.until(lambda: task.done, 900)
        assert not any(scope.open for scope in self.app.scopes.values())

    def menu(self, title, *answers, style="info", **typed):
        """Chooses a menu item, fills in and answers its dialogs, and gives its closing message."""
        self.app.typed = self.lua.table_from(typed)
        (item,) = (item for item in self.app.info.LrLibraryMenuItems.values() if item.title.rstrip(".") == title)
        self.app.answers, self.app.said = self.lua.table(*map(str, answers)), self.lua.table()
        self.app.run(item.file)
        self.finish()
        said = list(self.app.said.values())
        assert [message.style for message in said] == ([style] if style else []), [message.text for message in said]
        return said[0].text if said else None
