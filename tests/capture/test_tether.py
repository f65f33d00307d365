import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bridge.capture.advice import advise
from bridge.culling.verdict import Tier, Verdict
from tests.support import people
from tests.support.camera_rig import Rig
from tests.support.daemon import serve, until
from tests.support.shoots import command, cullbridge, frame

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="gphoto2 does not run on Windows")


@pytest.fixture
def rig(tmp_path):
    scenes = ["astronaut"] * 3 + ["coffee", "chelsea", "rocket"]
    pictures = [frame(tmp_path / "source" / f"{n}.jpg", scene, n, shift=n) for n, scene in enumerate(scenes)]
    return Rig(tmp_path / "rig", pictures)


def saved(folder):
    return sorted(path.read_bytes() for path in folder.glob("*.JPG"))


def camera_says(daemon, words):
    return until(lambda: (camera := daemon.get("live")["camera"]) and words in camera["message"] and camera)


def frames(daemon, count):
    return until(lambda: len(photos := daemon.get("live")["photos"]) == count and photos)


def test_a_session_with_a_burst_a_press_and_a_pulled_cable_loses_no_frame(rig, tmp_path):
    shoot = tmp_path / "shoot"
    with rig.tethered(shoot) as daemon:
        until(lambda: daemon.get("live")["camera"]["name"] == "Nikon DSC D750")
        assert cullbridge("tether", "--shoot", 3).returncode == 0
        until(
            lambda: len({photo["burst"] for photo in frames(daemon, 3)}) == 1 and daemon.photo(next(shoot.glob("*G")))
        )
        burst = frames(daemon, 3)
        assert burst[0]["burst"] and len({photo["stack"] for photo in burst}) == 1
        assert all(photo["live"] and photo["advice"] for photo in burst)

        rig.press()
        assert frames(daemon, 4)[0]["burst"] == ""

        rig.fail("every", "IO_USB_FIND")
        assert not camera_says(daemon, "Keep shooting")["can_trigger"]
        assert daemon.http.post("live/trigger").status_code == 409
        rig.press()
        rig.press()
        rig.fail("folder_list_files", "CAMERA_BUSY")
        assert camera_says(daemon, "does not list its card")["can_trigger"]
        rig.mend()
        frames(daemon, 6)
        until(lambda: rig.output().count(".JPG: ") == 6)
    assert saved(shoot) == sorted(rig.frames)  # and so not the picture that was on the card before
    assert rig.on_card()[0] == "Memory-card"
    assert set(rig.on_card()[1:]) == {"OLD_0001.JPG", *(path.name for path in shoot.glob("*.JPG"))}
    assert len(list(shoot.glob("*.JPG.xmp"))) == 6


def test_raw_and_jpeg_are_one_photo_and_keep_one_name_beside_an_older_namesake(rig, tmp_path):
    shoot = tmp_path / "shoot"
    rig.shoot_raw_too()
    rig.fail("folder_list_files", "NOT_SUPPORTED")  # it needs no list of the card
    with rig.tethered(shoot) as daemon:
        until(lambda: daemon.get("live")["camera"]["can_trigger"])
        rig.press()
        (first,) = until(lambda: [photo for photo in frames(daemon, 1) if len(photo["files"]) == 2])
        stem = Path(first["path"]).stem
        following = f"{stem[:-1]}{int(stem[-1]) + 1}"
        (shoot / f"{following}.xmp").write_text("another RAW's edits")
        daemon.post("live/trigger", frames=2)
        until(lambda: [len(photo["files"]) for photo in frames(daemon, 3) if photo["written"]] == [2] * 3)
        assert len({(photo["burst"], photo["stack"]) for photo in frames(daemon, 3)[:2]}) == 1
        until(lambda: len(re.findall(r"(?m)^(keep|maybe|reject) ", rig.output())) == 3)
    endings = {"JPG", "JPG.xmp", "RAF", "RAF.xmp", "xmp"}
    assert {path.name.partition(".")[2] for path in shoot.glob(f"{following}-2.*")} == endings
    assert (shoot / f"{following}.xmp").read_text() == "another RAW's edits"
    assert saved(shoot) == sorted(rig.frames[:3])


def test_each_trouble_is_named_and_the_frame_still_arrives(rig, tmp_path):
    shoot = tmp_path / "shoot"
    rig.fail("init", "MODEL_NOT_FOUND")
    with rig.tethered(shoot) as daemon:
        assert camera_says(daemon, "No camera found")["state"] == "waiting"
        rig.fail("init", "IO_USB_CLAIM")
        camera_says(daemon, "Another program holds the camera")

        rig.fail("trigger_capture", "CAMERA_BUSY")
        until(lambda: daemon.get("live")["camera"]["can_trigger"])
        daemon.post("live/trigger", frames=5)
        camera_says(daemon, "did not shoot")

        rig.fail("file_get", "CORRUPTED_DATA")
        rig.press()
        camera_says(daemon, "still on the card")
        shoot.rename(tmp_path / "unplugged")
        rig.mend()
        camera_says(daemon, "Cannot save")
        (tmp_path / "unplugged").rename(shoot)
        frames(daemon, 1)
        assert daemon.get("live")["camera"]["message"] == ""
        assert "tethered to" in daemon.http.post("live", json={"path": str(tmp_path), "camera": False}).text
        assert cullbridge("tether", "--stop").returncode == 0
        assert daemon.get("live")["camera"]["state"] == "hot folder"
        until(lambda: daemon.post("live", path=shoot)["camera"]["can_trigger"])
        daemon.post("folders/remove", path=shoot)
        assert daemon.http.post("live/trigger").status_code == 409
        assert daemon.post("live", path=tmp_path / "source", camera=False)["camera"]["state"] == "hot folder"
    assert saved(shoot) == rig.frames[:1]


def test_a_hot_folder_joins_the_running_daemon_and_says_what_to_shoot_again(tmp_path):
    hot = tmp_path / "hot"
    with serve() as daemon:
        assert daemon.get("live")["folder"] is None
        assert "running already" in cullbridge("tether", hot, "--no-camera", "--listen", "127.0.0.1").stderr
        with subprocess.Popen(command("tether", hot, "--no-camera"), stdout=subprocess.PIPE, text=True) as tether:
            try:
                until(lambda: "Ctrl-C" in tether.stdout.readline())
                shutil.copy(frame(tmp_path / "soft.jpg", "astronaut", blur=7), hot)
                (photo,) = frames(daemon, 1)
                assert photo["again"] and photo["live"]
                assert tether.stdout.readline().endswith(": shoot again\n")
                hot.rename(tmp_path / "unplugged")
                assert "Is its drive plugged in?" in tether.stdout.readline()
                assert daemon.http.put("bursts/b/a.jpg").status_code == 503
            finally:
                tether.terminate()
        assert daemon.process.poll() is None


def test_recognition_keeps_up_with_the_camera_and_with_a_hot_folder(tmp_path):
    def identities(count):
        newest = frames(daemon, count)[0]
        return [face["identity"] for face in until(lambda: daemon.photo(newest["path"]))["faces"]]

    people.install_recogniser()
    pictures = [people.photo(tmp_path / "source", number, who) for number, who in enumerate(("ab", "ba", "c", "abc"))]
    rig, shoot = Rig(tmp_path / "rig", pictures), tmp_path / "shoot"
    with rig.tethered(shoot) as daemon:
        until(lambda: daemon.get("live")["camera"]["can_trigger"])
        rig.press()
        assert identities(1) == [None, None]
        assert cullbridge("people", shoot).returncode == 0
        first, second = identities(1)
        daemon.post("live/trigger")
        assert identities(2) == [second, first]
        shutil.copy(pictures[2], shoot)
        (third,) = identities(3)
        shutil.copy(pictures[3], shoot)
        assert identities(4) == [first, second, third] and len({first, second, third, None}) == 4


def test_only_a_fault_of_the_frame_itself_asks_for_another():
    def verdict(tier, reasons, faults):
        return Verdict("a", tier, 0.5, "s", 2, 2, reasons, faults)

    blink = verdict(Tier.UNLIKELY, ["eyes closed, second from left", "much like b"], ["eyes", "duplicate"])
    assert advise(blink, False) == ("eyes closed, second from left: shoot again", True)
    assert advise(blink, True) == ("eyes closed, second from left, but the burst has a keeper", False)
    twin = verdict(Tier.REJECT, ["much like b"], ["duplicate"])
    assert advise(twin, False) == ("much like b", False)
