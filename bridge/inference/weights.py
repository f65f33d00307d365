"""Check the downloaded weights, and fetch the ones that are missing or damaged."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from bridge.errors import CullbridgeError
from bridge.folders import weights_folder
from bridge.inference.manifest import SHIPPED, Weights, manifest


class Condition(StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    DAMAGED = "damaged"


def status() -> list[tuple[Weights, Condition]]:
    return [(weights, _state(weights)) for weights in manifest().values()]


def ensure(names: Iterable[str]) -> None:
    """Make these weights present. Touches the network, and writes, only when one is not."""
    wanted = [manifest()[name] for name in dict.fromkeys(names)]
    if _lacking(wanted):
        try:
            _fetch_missing(wanted)
        except OSError as error:
            raise CullbridgeError(f"cannot save model weights in {weights_folder()}: {error.strerror}") from error


def at_hand(names: Iterable[str]) -> bool:
    return not _lacking([manifest()[name] for name in names])


def share_downloaded(name: str) -> float:
    """Of a byte range that is being fetched, by any process. It is 0 before and after."""
    weights = manifest()[name]
    first, end = weights.range or (0, 1)
    try:
        return min(1, round((_staging() / weights.file).stat().st_size / (end - first), 3))
    except OSError:
        return 0


def _staging() -> Path:
    """What a broken download leaves here, the next one continues."""
    return weights_folder() / "downloading"


def _fetch_missing(wanted: list[Weights]) -> None:
    import shutil

    from filelock import FileLock

    from bridge.inference.download import download
    from bridge.inference.quantise import quantise

    staging = _staging()
    weights_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(weights_folder() / "download.lock"):
        staging.mkdir(exist_ok=True)
        for weights in _lacking(wanted):  # another run may have fetched them while we waited
            fetched = download(weights, staging)
            if _sha256(fetched) != (weights.download_sha256 or weights.sha256):
                shutil.rmtree(staging, ignore_errors=True)
                raise CullbridgeError(f"the download of {weights.title} has the wrong checksum; try again")
            if weights.plan:
                quantise(fetched, SHIPPED / weights.plan, staging / "quantised")
                (staging / "quantised").replace(weights.path)
                fetched.unlink()
            else:
                fetched.replace(weights.path)
        for wheel in {weights.wheel for weights in wanted if weights.wheel}:
            shutil.rmtree(staging / wheel, ignore_errors=True)
        with suppress(OSError):  # it may hold part of another model
            staging.rmdir()


def _lacking(wanted: list[Weights]) -> list[Weights]:
    return [weights for weights in wanted if not _known_good(weights) and _state(weights) is not Condition.PRESENT]


def _state(weights: Weights) -> Condition:
    try:
        if _sha256(weights.path) != weights.sha256:
            with suppress(OSError):
                _receipt(weights).unlink()
            return Condition.DAMAGED
    except OSError:
        return Condition.MISSING
    with suppress(OSError):  # the folder may be read-only
        _receipt(weights).write_bytes(_stamp(weights))
    return Condition.PRESENT


def _known_good(weights: Weights) -> bool:
    """Whether the file is unchanged since it was last checked. That spares each start hashing hundreds of megabytes."""
    try:
        return _receipt(weights).read_bytes() == _stamp(weights)
    except OSError:
        return False


def _receipt(weights: Weights) -> Path:
    return weights.path.with_name(f".{weights.file}.checked")


def _stamp(weights: Weights) -> bytes:
    found = weights.path.stat()
    return f"{weights.sha256} {found.st_size} {found.st_mtime_ns}".encode()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
