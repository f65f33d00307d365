"""Stand-ins for `gphoto2.Camera` that announce, keep and lose frames as libgphoto2 2.5.34's ptp2 driver does.

They follow `camera_trigger_capture` and `camera_wait_for_event` in camlibs/ptp2/library.c, and the cache in
gphoto2-filesys.c. Every frame is RAW+JPEG. Time passes in calls to the camera, so that load cannot change a result.
"""

import threading
from collections import deque
from types import SimpleNamespace

import gphoto2

STORE = "/store_00020001"
CARD = f"{STORE}/DCIM"


class Body:
    """It records to its card, and announces each file a few calls after the shutter: Nikon."""

    model, raw, targets = "Nikon Z6", "NEF", ("Internal RAM", "Memory card")
    folder = CARD

    def __init__(self, has_card=True):
        self.has_card, self.target = has_card, self.targets[:1]
        self.shot, self.deleted = [], []  # the bytes of every file, and the names
        self.card = {"OLD_0001.JPG": b"from last week"}
        self.memory = deque()
        self._coming, self._events = deque(), deque()
        self._lock = threading.RLock()
        self.init()

    def press(self):
        with self._lock:
            stem = f"DSC_{len(self.shot) // 2 + 1:04}"
            for name in (f"{stem}.JPG", f"{stem}.{self.raw}"):
                self.shot.append(f"picture {name}".encode())
                self._coming.extend([None, None, (name, self.shot[-1])])

    def pass_time(self, steps=1):
        with self._lock:
            for _ in range(min(steps, len(self._coming))):
                if file := self._coming.popleft():
                    self.record(*file)

    def record(self, name, data):
        if self.has_card and self.target == self.targets[-1:]:
            self.card[name] = data
            self._events.append((self.folder, name))
        else:
            self.memory.append((name, data))

    def name_in_driver(self, name):
        self._counter += 1
        return f"capt{self._counter:04}.{name[-3:].lower()}"

    # What follows is gphoto2's interface.

    def __call__(self):
        return self

    def init(self):
        self._events.clear()
        self._cache, self._counter, self._listing = {}, 0, None

    def exit(self):
        pass

    def get_abilities(self):
        return SimpleNamespace(model=self.model)

    def get_single_config(self, name):
        if name != "capturetarget" or not self.targets:
            raise gphoto2.GPhoto2Error(gphoto2.GP_ERROR_BAD_PARAMETERS)
        return SimpleNamespace(get_choices=lambda: self.targets, set_value=lambda one: setattr(self, "target", (one,)))

    def set_single_config(self, name, widget):
        pass

    def folder_list_folders(self, folder):
        return dict.fromkeys({"/": [STORE[1:]], STORE: ["DCIM"] * (self.folder == CARD)}.get(folder, []))

    def folder_list_files(self, folder):
        if self._listing is None:  # the driver reads a folder once in a connection
            self._listing = dict(self.card)
        return self._listing if folder == self.folder else {}

    def trigger_capture(self):
        self.press()

    def wait_for_event(self, milliseconds):
        self.pass_time()
        if self.memory:
            name, data = self.memory.popleft()
            self._cache = dict([*self._cache.items()][-2:]) | {(name := self.name_in_driver(name)): data}
            return gphoto2.GP_EVENT_FILE_ADDED, SimpleNamespace(folder="/", name=name)
        if self._events:
            folder, name = self._events.popleft()
            return gphoto2.GP_EVENT_FILE_ADDED, SimpleNamespace(folder=folder, name=name)
        return gphoto2.GP_EVENT_TIMEOUT, None

    def file_get_info(self, folder, name):
        return SimpleNamespace(file=SimpleNamespace(mtime=0, size=len(self._data(folder, name))))

    def file_get(self, folder, name, kind):
        data = self._data(folder, name)
        return SimpleNamespace(get_data_and_size=lambda: data)

    def file_delete(self, folder, name):
        self.deleted.append(name)
        del self.card[name]

    def _data(self, folder, name):
        try:
            return (self._cache if folder == "/" else self.card)[name]
        except KeyError:
            raise gphoto2.GPhoto2Error(gphoto2.GP_ERROR_FILE_NOT_FOUND) from None


class Sony(Body):
    """Every frame comes through the driver's cache, and the card cannot be listed."""

    model, raw, targets = "Sony Alpha-A7 III (PC Control)", "ARW", ("sdram", "card", "card+sdram")

    def record(self, name, data):
        self.memory.append((name, data))

    def name_in_driver(self, name):
        return f"capt_{name}"

    def folder_list_folders(self, folder):
        return {}


class Canon(Body):
    """A release discards the announcements that wait, and those that come while it focuses."""

    model, raw = "Canon EOS R6", "CR3"
    focusing = 6

    def __init__(self, has_card=True):
        super().__init__(has_card)
        self.press_while_focusing = False

    def trigger_capture(self):
        if self.press_while_focusing:
            self.press_while_focusing = False
            self.press()
        self.pass_time(self.focusing)
        self._events.clear()
        self.memory.clear()
        self.press()


class Panasonic(Canon):
    model, raw = "Panasonic DC-GH5", "RW2"


class Fujifilm(Body):
    """It has no capture target, and holds twelve frames, until the host deletes them. `card` is that buffer."""

    model, raw, targets = "Fuji Fujifilm X-T5", "RAF", ()
    folder = STORE

    def __init__(self):
        super().__init__()
        self.card.clear()

    def trigger_capture(self):
        if len(self.card) >= 24:
            raise gphoto2.GPhoto2Error(gphoto2.GP_ERROR)
        self.press()
