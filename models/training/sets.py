"""Where the training scripts and benchmarks find their photos. None of them is part of the project."""

import os
from pathlib import Path

MODELS = Path(__file__).resolve().parents[1]
SHARED = MODELS.parents[1] / "shared" / "data"


def photo_set(name: str) -> Path:
    """A set's folder under CULLBRIDGE_SETS, by default `sets` beside the checkout."""
    folder = Path(os.environ.get("CULLBRIDGE_SETS", MODELS.parents[1] / "sets")) / name
    if not folder.is_dir():
        raise SystemExit(f"{folder} is missing: set CULLBRIDGE_SETS to the folder that holds the set {name}")
    return folder


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
