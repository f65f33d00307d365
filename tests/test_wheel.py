"""The wheel, built and run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.shoots import shoot

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    work = tmp_path_factory.mktemp("wheel")
    leftovers = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, work / "source", ignore=leftovers)
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", work, work / "source"]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work / "site")
    return work / "site"


def test_it_holds_every_file_of_the_package_the_models_and_the_plugins(unpacked):
    wanted = {path: path.relative_to(ROOT) for path in (ROOT / "bridge").rglob("*")}
    for pattern in ("models/*.onnx", "models/*.json", "models/*.toml", "plugins/**/*.lua"):
        wanted |= {path: "bridge" / path.relative_to(ROOT) for path in ROOT.glob(pattern)}
    files = {inside for path, inside in wanted.items() if path.is_file() and path.suffix != ".pyc"}
    assert {inside.name for inside in files if not (unpacked / inside).is_file()} == {"face_cnn.onnx"}


def test_it_culls_a_folder_without_the_heavy_libraries(unpacked, tmp_path):
    for name in ("torch", "sklearn", "scipy", "flask"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('the main job must not load this')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (unpacked, tmp_path)))}
    command = [sys.executable, "-m", "bridge.cli", "cull", "--json", shoot(tmp_path / "card")]
    result = subprocess.run(command, cwd=unpacked, env=environment, capture_output=True, check=True)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert sorted(Path(row["path"]).stem for row in rows if row["rank"] == 1) == ["astronaut0", "chelsea0", "coffee0"]
    assert len(list((tmp_path / "card").glob("*.xmp"))) == len(rows) == 9
