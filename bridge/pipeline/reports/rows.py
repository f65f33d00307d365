"""A photo as JSON, the same on the command line and in the API."""

from typing import Any

from bridge.pipeline.session import Failure
from bridge.pipeline.write import Outcome
from bridge.sidecars.settings import SidecarSettings
from bridge.store.corrections import photo_state
from bridge.store.photos import Photo

_INTERNAL = ("photo", "sureness", "peak")  # fields of a verdict


def photo_row(photo: Photo, settings: SidecarSettings) -> dict[str, Any]:
    """After undo, a photo's row has no verdict."""
    capture, verdict = photo.capture, photo.verdict
    row = {"path": capture.path, "files": capture.files, "id": capture.id, "shoot": photo.shoot, "taken": capture.taken}
    if verdict is None:
        return row | {"bucket": None}
    state = photo_state(photo)
    ours = settings.marks(verdict)
    judged = {key: value for key, value in vars(verdict).items() if key not in _INTERNAL}
    return {
        **row,
        "bucket": verdict.bucket,
        **vars(ours),
        **judged,
        "faces": [vars(face) for face in verdict.faces],
        "own": vars(state.marks),
        "corrected": state.corrected,
        "written": state.culled,
    }


def result_row(result: Outcome | Failure, settings: SidecarSettings) -> dict[str, Any]:
    if isinstance(result, Failure):
        return {"path": result.path, "error": result.cause}
    row = photo_row(result.photo, settings)
    if result.failures:
        row["error"] = "; ".join(f"{path}: {cause}" for path, cause in result.failures)
    return row
