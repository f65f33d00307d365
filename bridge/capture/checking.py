"""A worker's check of an upload. A damaged file can crash the libraries, which must not end the daemon."""

from pathlib import Path


def check_whole(path: Path) -> None:
    """Raises PhotoError unless it decodes. A JPEG that is cut short still has good metadata."""
    from bridge.photos.decode import decode
    from bridge.photos.metadata.read import read_record

    read_record(path)
    decode(path)
