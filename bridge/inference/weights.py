"""Check the downloaded weights, and fetch the ones that are missing or damaged."""

import hashlib
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from bridge.errors import CullbridgeError
from bridge.folders import weights_folder
from bridge.inference.manifest import Weights, manifest


class Condition(StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    DAMAGED = "damaged"


def status() -> list[tuple[Weights, Condition]]:
    return [(weights, _state(weights, weights.path)) for weights in manifest().values()]


def ensure(names: Iterable[str]) -> None:
    """Make these weights present. Touches the network, and writes, only when one is not."""
    wanted = [manifest()[name] for name in dict.fromkeys(names)]
    if _lacking(wanted):
        try:
            _fetch_missing(wanted)
        except OSError as error:
            raise CullbridgeError(f"cannot save model weights in {weights_folder()}: {error.strerror}") from error


def _fetch_missing(wanted: list[Weights]) -> None:
    import shutil

    from filelock import FileLock

    from bridge.inference.download import download

    # One fixed name, so that the next try clears what a killed one left.
    staging = weights_folder() / "downloading"
    weights_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(weights_folder() / "download.lock"):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            for weights in _lacking(wanted):  # another run may have fetched them while we waited
                fetched = download(weights, staging)
                if _state(weights, fetched) is not Condition.PRESENT:
                    raise CullbridgeError(f"the download of {weights.title} has the wrong checksum; try again")
                fetched.replace(weights.path)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _lacking(wanted: list[Weights]) -> list[Weights]:
    return [weights for weights in wanted if _state(weights, weights.path) is not Condition.PRESENT]


def _state(weights: Weights, path: Path) -> Condition:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return Condition.MISSING
    return Condition.PRESENT if digest == weights.sha256 else Condition.DAMAGED
