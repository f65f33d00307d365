"""The command line, as a process."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.shoots import command, cullbridge, frame, rows, shoot, snapshot

CONTRACT = {"path", "files", "bucket", "score", "stars", "label", "stack", "rank", "reasons", "subject_area", "faces"}


def test_cull_explain_and_undo(tmp_path):
    folder = shoot(tmp_path / "[red]a shoot", ["astronaut", "coffee"], frames=2)
    (folder / "broken.jpg").write_bytes(b"not a photo")
    before = snapshot(folder)

    unculled = cullbridge("explain", folder / "coffee1.jpg")
    assert "has not been culled" in unculled.stdout and snapshot(folder) == before

    result = cullbridge("cull", folder, "--json", "--workers", 1)
    failure, *photos = rows(result)
    assert (result.returncode, set(failure)) == (1, {"path", "error"})
    assert f"{folder / 'broken.jpg'}: {failure['error']}" in result.stderr
    assert "Culled 4 photos in 2 stacks" in result.stderr
    assert all(row.keys() >= CONTRACT for row in photos)
    assert photos[0]["faces"][0].keys() >= {"box", "eyes", "emotion", "quality"}

    explained = cullbridge("explain", folder / "coffee1.jpg").stdout
    assert photos[3]["reasons"][0] in explained and "coffee0.jpg" in explained
    assert rows(cullbridge("explain", folder / "coffee1.jpg", "--json")) == photos[3:]
    assert cullbridge("explain", folder / "broken.jpg").returncode == 1

    undone = cullbridge("undo", folder)
    assert (undone.returncode, snapshot(folder)) == (0, before)
    assert "Removed 4 sidecars" in undone.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["cull", "no such folder"], "does not exist"),
        (["cull", ".", "--keep", "lots"], "cannot keep 'lots'"),
        (["cull", ".", "--profile", "nobody"], "no profile"),
        (["cull", ".", "--workers", "0"], "--workers"),
        (["explain", "."], "is a folder"),
        (["dance"], "No such command"),
    ],
)
def test_what_cannot_start_says_why_and_exits_with_2(tmp_path, arguments, said):
    result = cullbridge(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
def test_a_hostile_name_stays_text(tmp_path):
    path = frame(tmp_path / os.fsdecode(b"\x1b[2J\n\xff.jpg"))
    frame(tmp_path / "soft.jpg", second=1, blur=1)
    printed = cullbridge("cull", tmp_path, "--dry-run")
    assert printed.returncode == 0 and r"\x1b[2J\n\udcff.jpg" in printed.stdout and "\x1b" not in printed.stdout
    assert rows(cullbridge("cull", tmp_path, "--json"))[0]["path"] == str(path)


def test_a_rerun_imports_nothing_heavy_and_survives_a_closed_pipe(tmp_path):
    frame(tmp_path / "a.jpg")
    first = cullbridge("cull", tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert not [name for name in ("sklearn", "scipy", "torch", "flask") if f" {name}\n" in first.stderr]
    rerun = cullbridge("cull", tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "already up to date" in rerun.stdout and " onnxruntime\n" not in rerun.stderr
    with subprocess.Popen(command("cull", tmp_path, "--json"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        said = run.stderr.read()
        assert b"Error" not in said and b"cullbridge:" not in said


def test_doctor_names_what_is_wrong(home, tmp_path, monkeypatch):
    assert cullbridge("doctor", "--download").returncode == 0
    weights = shutil.copytree(os.environ["CULLBRIDGE_MODELS"], tmp_path / "weights", ignore=_large)
    for file in weights.glob("*.tflite"):
        file.write_bytes(b"damaged")
    monkeypatch.setenv("CULLBRIDGE_MODELS", str(weights))
    (home / "cullbridge.db").write_bytes(b"damaged" * 1000)
    result = cullbridge("doctor")
    assert result.returncode == 1
    assert "is damaged; the next cull" in result.stdout and "is missing; the next cull" in result.stdout
    assert "has been rebuilt" in result.stderr


def _large(folder, names):
    return [name for name in names if not name.endswith(".tflite")]


def test_a_cull_leaves_no_usage_report_for_the_makers_of_its_libraries(tmp_path):
    frame(tmp_path / "a.jpg")
    # ONNX Runtime keeps quiet by itself where CI is set, and else queues its reports in the user's cache folder.
    plain = {name: value for name, value in os.environ.items() if name not in ("CI", "ORT_DISABLE_TELEMETRY")}
    user = {name: str(tmp_path / "user") for name in ("HOME", "XDG_CACHE_HOME")}
    assert "Culled 1 photo" in cullbridge("cull", tmp_path, env=plain | user).stdout
    assert not list(tmp_path.rglob(".onnxruntime"))
