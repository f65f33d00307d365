"""Where the tests, training scripts and benchmarks find their photos. None of them is part of the project."""

import os
from pathlib import Path

MODELS = Path(__file__).resolve().parents[1]
VARIABLE = "CULLBRIDGE_TEST_DATA"
SHARED = Path(os.environ.get(VARIABLE, MODELS.parents[1] / "shared" / "data"))


def photo_set(name: str) -> Path:
    """A set's folder in `sets`, which lies in the folder of test data if that is named, else beside the checkout."""
    folder = Path(os.environ.get(VARIABLE, MODELS.parents[1])) / "sets" / name
    if not folder.is_dir():
        raise SystemExit(f"{folder} is missing: set {VARIABLE} to the folder that holds sets/{name}")
    return folder


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
