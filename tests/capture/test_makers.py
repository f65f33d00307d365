"""No maker's camera loses a frame, whichever way its driver hands frames over."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest

from bridge.capture import camera, shutter, tether
from bridge.folders import state_folder
from tests.support import needs
from tests.support.daemon import until


@pytest.fixture
def makers(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("gphoto2 does not run on Windows")
    needs.module("gphoto2")
    from tests.support import camera_makers

    monkeypatch.setattr(tether, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(tether, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(shutter, "QUIET_SECONDS", 0.5)
    return camera_makers


@contextmanager
def tethered(body, folder):
    bursts = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gphoto2.Camera", body)
        running = tether.Tether(lambda _: folder, bursts.__setitem__, lambda status: None)
        try:
            until(lambda: running.status.connected)
            yield running, bursts
        finally:
            running.close()


def saved(folder):
    return sorted(path.read_bytes() for path in folder.iterdir())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shoot").mkdir()
    return tmp_path / "shoot"


@pytest.mark.parametrize(
    ("maker", "options"),
    [(maker, {}) for maker in ("Sony", "Canon", "Body", "Panasonic", "Fujifilm")]
    + [(maker, {"has_card": False}) for maker in ("Canon", "Body")],
)
def test_every_file_of_a_triggered_burst_and_of_a_held_shutter_arrives(makers, folder, maker, options):
    body = getattr(makers, maker)(**options)
    with tethered(body, folder) as (running, bursts):
        running.shoot(20, "triggered")
        until(lambda: len(bursts) == 40)
        assert set(bursts.values()) == {"triggered"}
        with body._lock:
            for _ in range(10):
                body.press()
            body.pass_time(60)
        until(lambda: len(bursts) == 60)
        assert list(bursts.values()).count("") == 20
    assert saved(folder) == sorted(body.shot)
    assert len(body.deleted) == (60 if maker == "Fujifilm" else 0)
    if not options:
        assert {path.stem for path in folder.iterdir()} == {f"DSC_{number:04}" for number in range(1, 31)}


@pytest.mark.parametrize("maker", ["Canon", "Panasonic"])
def test_a_frame_whose_announcement_a_release_discarded_is_found_on_the_card(makers, folder, maker):
    body = getattr(makers, maker)()
    body.press_while_focusing = True
    with tethered(body, folder) as (running, _):
        running.shoot(1, "")
        until(lambda: len(body.shot) == 4)
    assert saved(folder) == sorted(body.shot)


def test_a_fujifilm_s_buffer_is_emptied_only_once_its_frames_are_on_disk_and_its_card_never(makers, folder):
    body = makers.Fujifilm()
    body.press()
    body.pass_time(6)
    folder.rmdir()
    with tethered(body, folder) as (running, bursts):
        until(lambda: "Cannot save" in running.status.message)
        assert not body.deleted
        folder.mkdir()
        until(lambda: len(body.deleted) == 2)
    body.folder = makers.CARD  # as a card reader
    with tethered(body, folder) as (_, bursts):
        body.press()
        until(lambda: len(bursts) == 2)
    assert saved(folder) == sorted(body.shot) and len(body.deleted) == 2


def test_a_frame_that_is_only_in_memory_outlasts_a_missing_folder_and_a_stop(makers, folder):
    body = makers.Sony()
    folder.rmdir()
    with tethered(body, folder) as (running, bursts):
        for _ in range(5):
            body.press()
        until(lambda: "Cannot save" in running.status.message)
        folder.mkdir()
        until(lambda: len(bursts) == 10)
        assert saved(folder) == sorted(body.shot)
        folder.rename(folder.with_name("unplugged"))
        body.press()
        until(lambda: "Cannot save" in running.status.message)
    assert saved(state_folder() / "rescued") == [body.shot[10]]
    assert "rescued" in running.status.message


def test_the_camera_is_taken_from_macos_s_service_though_it_starts_again(makers, monkeypatch):
    import gphoto2

    body, kills = makers.Body(), []

    def init():
        if len(kills) < 2:
            raise gphoto2.GPhoto2Error(gphoto2.GP_ERROR_IO_USB_CLAIM)

    def process(name):
        return SimpleNamespace(info={"name": name}, kill=lambda: kills.append(name), wait=lambda _: None)

    body.init = init
    monkeypatch.setattr(gphoto2, "Camera", body)
    monkeypatch.setattr(psutil, "process_iter", lambda _: [process("Photos"), process("ptpcamerad")])
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform="darwin"))
    assert camera.Camera().model == body.model
    assert kills == ["ptpcamerad"] * 2
