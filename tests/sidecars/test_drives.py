"""The command on a real drive that fills up, or is locked. Mounting one takes root."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.shoots import cullbridge, shoot
from tests.support.sidecars import contents, packet, values


@pytest.fixture
def drive(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", tmp_path]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small drive")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_drive_that_fills_up_or_is_locked_loses_nothing_and_the_next_run_finishes(drive):
    folder = shoot(drive / "wedding", ["coffee", "rocket"])
    (folder / "coffee0.jpg.xmp").write_text(packet('xmp:Rating="2"'))
    before = contents(folder)

    def run(verb, cause=""):
        result = cullbridge(verb, folder)
        assert result.returncode == bool(cause) and cause in result.stderr and "Traceback" not in result.stderr
        assert all(
            data == before[name] for name, data in contents(folder).items() if not name.endswith((".xmp", ".jsonl"))
        )
        assert values(folder / "coffee0.jpg.xmp", "Rating") == ["2"]
        return sum(len(values(sidecar, "Photo")) for sidecar in folder.glob("*.xmp"))

    with suppress(OSError):
        (drive / "filler").write_bytes(bytes(3_000_000))
    os.truncate(drive / "filler", (drive / "filler").stat().st_size - 2 * os.statvfs(drive).f_bsize)
    assert 0 < (written := run("cull", "no space left")) < 6
    (drive / "filler").unlink()
    subprocess.run(["mount", "-o", "remount,ro", drive], check=True)
    assert run("cull", "read-only") == run("undo", "read-only") == written
    subprocess.run(["mount", "-o", "remount,rw", drive], check=True)
    assert (run("cull"), run("undo")) == (6, 0)
    assert contents(folder) == before
