import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from bridge.capture.tokens import UPLOAD, scoped_token
from tests.support import needs
from tests.support.camera_rig import ROOT, Rig
from tests.support.daemon import serve, until
from tests.support.shoots import cullbridge, frame

DRIVING, STOPPED = (0.4, -0.75), (0.0, 0.0)


@pytest.fixture
def port(monkeypatch, tmp_path):
    """With these two variables, every ROS process binds to loopback and talks to it alone."""
    needs.program("rosmaster")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("ROS_MASTER_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("ROS_HOSTNAME", "127.0.0.1")
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    return port


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, cwd=ROOT, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def studio(tmp_path):
    """Another computer's daemon: the robot's own home knows nothing of it."""
    (tmp_path / "studio").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(tmp_path / "their home"))
        with serve("--listen", "127.0.0.1") as daemon:
            patch.undo()
            yield daemon


def test_the_node_drives_stops_shoots_uploads_and_leaves_the_wheels_still(port, tmp_path, home, studio):
    import psutil

    (home / "settings.toml").write_text("[robot]\nburst_frames = 3\nstop_seconds = 0.2\nstale_seconds = 2\n")
    rig = Rig(tmp_path / "rig", [frame(tmp_path / f"{n}.jpg", shift=n) for n in range(3)])
    heard, folder = tmp_path / "cmd_vel", tmp_path / "robot"
    upload = "--daemon", studio.url, "--token", scoped_token(studio.token, UPLOAD)

    def wheels():
        lines = heard.read_text().split("\n")[:-1]
        return tuple(map(float, lines[-1].split())) if lines else None

    def show(scene, *expected):
        print(scene, file=base.stdin, flush=True)
        for command in expected:
            until(lambda command=command: wheels() == command)

    with started("rosmaster", "--core", "-p", str(port)) as master, heard.open("w") as log:
        until(lambda: listening(port))
        with (
            started(sys.executable, "-m", "tests.robot.ros_base", stdin=subprocess.PIPE, stdout=log, text=True) as base,
            rig.running("robot", "run", folder, "odom:=base/pose", *upload) as node,
        ):
            show("clear", DRIVING)
            for process in (master, node):
                assert {link.laddr.ip for link in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            for trouble in ("obstacle", "frozen"):
                show(trouble, STOPPED)
                show("clear", DRIVING)
            show("face")
            until(lambda: wheels()[0] == 0 and wheels()[1] < 0)
            show("clear", DRIVING)
            until(lambda: len(list(folder.glob(".outbox/*/*.JPG"))) == 3)  # no folder takes bursts yet
            studio.post("live", path=tmp_path / "studio", camera=False)
            until(lambda: not list(folder.glob(".outbox/*/*.JPG")))
            show("clear", DRIVING)
            node.send_signal(signal.SIGTERM)
            node.wait(30)
            until(lambda: wheels() == STOPPED)
    (burst,) = (tmp_path / "studio").iterdir()
    assert sorted(path.read_bytes() for path in burst.glob("*.JPG")) == sorted(rig.frames)
    assert len({photo["stack"] for photo in studio.get("live")["photos"]}) == 1


def test_without_a_master_it_says_so(port, tmp_path):
    result = cullbridge("robot", "run", tmp_path, "--no-camera")
    assert result.returncode == 2 and "no ROS master answers" in result.stderr
