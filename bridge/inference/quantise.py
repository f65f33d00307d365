"""Turn downloaded 32-bit weights into the file that a graph reads, with 8-bit matrices. It runs once, after a download.

A plan, written beside the graph by its training script, lists the arrays in order. Every step is exact or correctly
rounded, so each computer makes the same bytes.
"""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

_LARGEST = np.float32(63)  # x86 processors without VNNI add two products in 16 bits, which larger weights overflow


def quantise(source: Path, plan: Path, target: Path) -> None:
    with target.open("wb") as file:
        for _, array in arrays(source, json.loads(plan.read_bytes())):
            file.write(array.tobytes())


def arrays(source: Path, plan: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    """Each entry joins the arrays of one `shape` at its `offsets`. An `int8` matrix is followed by its scales."""
    for name, entry in plan.items():
        shape = entry["shape"]
        parts = [np.fromfile(source, "<f4", math.prod(shape), offset=at).reshape(shape) for at in entry["offsets"]]
        array = np.concatenate(parts)
        if entry["int8"]:
            scales = np.abs(array).max(axis=1) / _LARGEST
            yield name, np.rint(array / scales[:, None]).astype(np.int8).T
            yield f"{name}.scales", scales
        else:
            yield name, array
