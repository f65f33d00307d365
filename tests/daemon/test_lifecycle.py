"""Starting, stopping, and starting at login."""

import plistlib
import socket
import subprocess
import sys
from itertools import takewhile

import psutil
import pytest

from bridge.daemon import login
from tests.support.daemon import serve, stop, until
from tests.support.shoots import cullbridge, frame


@pytest.mark.skipif(sys.platform == "win32", reason="permission bits and nice values")
def test_one_private_quiet_daemon_that_stops_cleanly(home, tmp_path):
    with serve() as daemon:
        process = psutil.Process(daemon.process.pid)
        assert {(home / name).stat().st_mode & 0o777 for name in ("daemon.json", "token")} == {0o600}
        assert {link.laddr.ip for link in process.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}

        second = cullbridge("serve", tmp_path)
        assert second.returncode == 0 and daemon.page in second.stdout
        until(lambda path=frame(tmp_path / "a.jpg"): daemon.photo(path))  # noqa: B008
        family = [process, *process.children()]
        assert all(member.nice() >= 10 for member in family)

        assert cullbridge("serve", "--stop").returncode == 0
        assert daemon.process.wait(30) == 0
    until(lambda: not any(member.is_running() and member.status() != "zombie" for member in family))
    assert not (home / "daemon.json").exists()
    log = (home / "daemon.log").read_text()
    assert log.endswith("stopped\n") and daemon.token not in log


def test_a_killed_daemon_blocks_nothing_and_a_rebuilt_database_spares_the_archive(home, tmp_path):
    old = frame(tmp_path / "old.jpg")
    with serve(tmp_path) as first:
        first.process.kill()
    assert "not running" in cullbridge("serve", "--stop").stdout
    assert cullbridge("doctor").returncode == 0
    (home / "cullbridge.db").write_bytes(b"damaged" * 1000)
    with serve() as daemon:
        daemon.settle()
        new = frame(tmp_path / "new.jpg", "rocket")
        until(lambda: daemon.photo(new))
        assert daemon.token == first.token
    assert not old.with_name("old.jpg.xmp").exists()


def test_listening_for_others_prints_their_links():
    command = [sys.executable, "-u", "-m", "bridge.cli", "serve", "--port", "0", "--listen", "127.0.0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        lines = list(takewhile(lambda line: "Ctrl-C" not in line, process.stdout))
        stop(process)
    assert [line.partition(":")[0] for line in lines] == ["Review page", "Slideshow", "Uploads"]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cullbridge("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 2 and "cannot listen" in result.stderr


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_login_file_keeps_the_home_and_can_be_removed(tmp_path, monkeypatch, platform):
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    home = str(tmp_path / "100% é")
    monkeypatch.setenv("CULLBRIDGE_HOME", home)
    data = login.install(platform).read_bytes()
    if platform == "darwin":
        assert plistlib.loads(data)["EnvironmentVariables"]["CULLBRIDGE_HOME"] == home
    else:
        assert f"CULLBRIDGE_HOME={home}".replace("%", "%%") in data.decode().replace("\\\\", "\\")
    login.remove(platform)
    assert not [path for path in tmp_path.rglob("*") if not path.is_dir()]
