"""A worker's reading of metadata. A damaged file can crash the libraries, which must not end the run."""

from pathlib import Path

from bridge.errors import PhotoError
from bridge.photos.metadata.record import Metadata


def describe(*paths: Path) -> list[Metadata | PhotoError]:
    from bridge.photos.metadata.read import read_record  # the coordinator does without its libraries

    results: list[Metadata | PhotoError] = []
    for path in paths:
        try:
            results.append(read_record(path))
        except PhotoError as error:
            results.append(error)
    return results


def still_shows(path: Path, thumbnail: bytes) -> bool:
    from bridge.photos.originals import shows
    from bridge.workers.views import Views

    return shows(path, Views(str(path), thumbnail).thumbnail)
