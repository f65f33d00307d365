import os
import subprocess
import sys
from dataclasses import replace

import pytest

from bridge.library import CullOptions, cull
from bridge.pipeline.session import Failure, Stage
from tests.support.kills import Ordeal
from tests.support.shoots import command, cullbridge, culled, frame, rate, rows, shoot, snapshot


def test_kills_lose_nothing(tmp_path):
    ordeal = Ordeal(tmp_path / "shoot", 8, seed=4)
    for verb in ("cull", "cull", "serve", "undo"):
        ordeal.kill(verb)
    ordeal.finish()


def test_two_first_runs_at_once_agree_and_leave_nothing_to_do(tmp_path):
    shoot(tmp_path)
    runs = [subprocess.Popen(command("cull", tmp_path, "--json", "--workers", 1), stdout=subprocess.PIPE) for _ in "ab"]
    first, second = (run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0] and first == second
    before = snapshot(tmp_path)
    assert "already up to date" in cullbridge("cull", tmp_path).stdout
    assert snapshot(tmp_path) == before and len(before) == 19


@pytest.mark.parametrize("stage", [Stage.READING, Stage.ANALYSING, Stage.COMPARING, Stage.JUDGING, Stage.WRITING])
def test_a_folder_that_vanishes_is_reported_and_finished_when_it_returns(session, tmp_path, stage):
    folder, away = shoot(tmp_path / "card", ["coffee"]), tmp_path / "away"

    def unplug(now, done, total):
        if now is stage and folder.exists():
            folder.rename(away)

    results = list(cull(replace(session, progress=unplug), [folder], CullOptions()))
    assert len(results) == 3 and all(isinstance(result, Failure) or result.failures for result in results)
    assert not folder.exists()
    assert len(culled(session, away.rename(folder))) == len(list(folder.glob("*.xmp"))) == 3


def test_another_card_with_the_same_names_is_not_taken_for_the_first(session, tmp_path):
    path = frame(tmp_path / "DSC_0001.JPG", "coffee")
    first = path.read_bytes()

    def swap(stage, done, total):
        if stage is Stage.ANALYSING and path.read_bytes() == first:
            frame(path, "astronaut", blur=8)

    (failure,) = cull(replace(session, progress=swap), [tmp_path], CullOptions())
    assert "replaced" in failure.cause and not list(tmp_path.glob("*.xmp"))
    path.write_bytes(first)
    assert culled(session, tmp_path)["DSC_0001"].bucket != "reject"


def test_a_file_that_crashes_the_metadata_reader_costs_only_itself(tmp_path):
    shoot(tmp_path / "card", ["coffee"])
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, of: event == 'open' and str(of[0]).endswith('coffee1.jpg') and os._exit(139))"
    )
    path = os.pathsep.join([str(tmp_path), *sys.path])
    result = cullbridge("cull", tmp_path / "card", "--json", env=os.environ | {"PYTHONPATH": path})
    assert result.returncode == 1
    assert ["crashed" in row.get("error", "") for row in rows(result)] == [True, False, False]


def test_a_database_damaged_inside_is_rebuilt_in_the_middle_of_a_run(home, tmp_path):
    shoot(tmp_path, frames=2)
    first = rows(cullbridge("cull", tmp_path, "--json", "--keep", 4))
    rate(tmp_path / "coffee0.jpg.xmp", 5)
    data = (home / "cullbridge.db").read_bytes()
    (home / "cullbridge.db").write_bytes(data[:4096].ljust(len(data), b"x"))
    result = cullbridge("cull", tmp_path, "--json")
    assert result.returncode == 0 and "has been rebuilt" in result.stderr
    assert [(row["id"], row["stack"], row["tier"]) for row in rows(result)] == [
        (row["id"], row["stack"], row["tier"]) for row in first
    ]
    assert [row["own"]["stars"] for row in rows(result) if row["path"].endswith("coffee0.jpg")] == [5]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on file size")
def test_a_disk_that_fills_under_the_database_is_named_and_the_next_run_finishes(tmp_path):
    import resource

    shoot(tmp_path)
    full = cullbridge("cull", tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2))
    assert full.returncode == 2 and "Is that disk full?" in full.stderr and "Traceback" not in full.stderr
    assert cullbridge("cull", tmp_path).returncode == 0
    assert len(list(tmp_path.glob("*.xmp"))) == 9
