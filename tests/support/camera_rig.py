"""`cullbridge tether` on libgphoto2's virtual camera, with a cable to pull and a shutter to press.

The driver keeps one card for each process, so every rig is a process. It is steered by files in its folder.
"""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from bridge.capture.camera import Camera
from bridge.daemon import instance
from tests.support import needs
from tests.support.daemon import Daemon, stop, until
from tests.support.photo_files import raf

ROOT = Path(__file__).resolve().parents[2]


class Rig:
    def __init__(self, folder, pictures):
        """The camera's shots are these files' pictures, in order. The driver wants them all one size."""
        self.folder = folder
        size = max(path.stat().st_size for path in pictures)
        self.frames = [path.read_bytes().ljust(size, b"\0") for path in pictures]
        (folder / "card").mkdir(parents=True)
        (folder / "card" / "OLD_0001.JPG").write_bytes(self.frames[0])
        for number, data in enumerate(self.frames):
            (folder / f"frame{number}").write_bytes(data)

    def press(self):
        (self.folder / "press").touch()
        until(lambda: not (self.folder / "press").exists())

    def shoot_raw_too(self):
        """The driver has no RAW, so each JPEG is announced a second time, and handed over within a RAF."""
        (self.folder / "raw").touch()

    def fail(self, call, error):
        """From now on this call, or "every" one, fails with the libgphoto2 error of this name."""
        (self.folder / "next").write_text(f"{call} {error}")
        (self.folder / "next").replace(self.folder / "fault")

    def mend(self):
        (self.folder / "fault").unlink()

    def on_card(self):
        return (self.folder / "listing").read_text().split()

    def output(self):
        return (self.folder / "output").read_text()

    @contextmanager
    def running(self, *arguments):
        needs.module("gphoto2")
        # The driver saves its settings in the user's home.
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(self.folder))
        environment = os.environ | homes | {"VCAMERADIR": str(self.folder / "card")}
        command = [sys.executable, "-m", "tests.support.camera_rig", *map(str, arguments)]
        with (
            (self.folder / "output").open("w") as output,
            subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output) as process,
        ):
            try:
                yield process
            finally:
                stop(process)

    @contextmanager
    def tethered(self, shoot):
        with self.running("tether", shoot, "--port", 0) as process:
            until(lambda: "Ctrl-C" in self.output() or process.poll() is not None)
            address = instance.running()
            daemon = Daemon(process, address.port, address.token)
            with daemon.http:
                yield daemon


def _wire_up(folder):
    """Put the cable and the shutter between the product and the driver. Gives a function that lists the card."""
    import gphoto2

    driver, real, used, shots, raws = gphoto2.Camera, None, [], [], []

    def init():
        nonlocal real
        if real:
            real.exit()
        real = driver()
        used.append(real)  # the card is lost if the driver is unloaded
        real.init()
        assert real.get_single_config("cameramodel").get_value() == "VC"

    def press(heard):
        if not (folder / "press").exists():
            return
        if heard:
            opcode = real.get_single_config("opcode")
            opcode.set_value("0x9999,0x0,0x64")
            real.set_single_config("opcode", opcode)
        else:  # not by the opcode, whose own counter would repeat a name on the card
            real.capture(gphoto2.GP_CAPTURE_IMAGE)
        (folder / "press").unlink()

    def wait_for_event(milliseconds):
        if raws:
            return gphoto2.GP_EVENT_FILE_ADDED, raws.pop()
        event, path = real.wait_for_event(milliseconds)
        if event == gphoto2.GP_EVENT_FILE_ADDED and (folder / "raw").exists():
            raws.append(SimpleNamespace(folder=path.folder, name=path.name.replace(".JPG", ".RAF")))
        return event, path

    def file_get_info(place, name):
        return real.file_get_info(place, name.replace(".RAF", ".JPG"))

    def file_get(place, name, kind):
        if name.endswith(".RAF"):
            jpeg = file_get(place, name.replace(".RAF", ".JPG"), kind)
            return SimpleNamespace(get_data_and_size=lambda: raf(bytes(jpeg.get_data_and_size()), name.encode() * 99))
        # Each of the driver's shots is another name for the first file on its card.
        shots.extend({name} - set(shots))
        (folder / "card" / "OLD_0001.JPG").write_bytes((folder / f"frame{shots.index(name)}").read_bytes())
        return real.file_get(place, name, kind)

    class Wired:
        def __getattr__(self, name):
            try:
                call, error = (folder / "fault").read_text().split()
            except FileNotFoundError:
                call = error = None
            press(heard=call != "every")

            def fail(*_):
                raise gphoto2.GPhoto2Error(getattr(gphoto2, f"GP_ERROR_{error}"))

            if call in (name, "every"):
                return fail
            ours = {call.__name__: call for call in (init, wait_for_event, file_get_info, file_get)}
            return (lambda: None) if name == "exit" else ours.get(name) or getattr(real, name)

    def listing():
        (folder / "fault").unlink(missing_ok=True)
        names = [file.name for file in Camera().files()]
        return [real.get_single_config("capturetarget").get_value().replace(" ", "-"), *names]

    gphoto2.Camera = Wired
    return listing


if __name__ == "__main__":
    from bridge.cli import main

    rig = Path(os.environ["VCAMERADIR"]).parent
    list_card = _wire_up(rig)
    try:
        main()
    finally:
        (rig / "listing").write_text(" ".join(list_card()))
