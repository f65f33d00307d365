"""A retouched photo keeps its marks by its capture time. This follows one that has none, or has lost it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from bridge.culling.verdict import Bucket
from bridge.errors import PhotoError
from bridge.photos.identity import match_keys
from bridge.photos.metadata.record import Metadata
from bridge.pipeline.session import Session
from bridge.sidecars.ownership.buckets import bucket_meant
from bridge.store.files import KnownFile
from bridge.store.pictures import thumbnail_key
from bridge.workers.describe import still_shows


def follow_retouches(session: Session, before: Iterable[KnownFile], records: Mapping[Path, Metadata]) -> None:
    """A file with new pixels stays the photo that it was `before`, if it shows the same picture."""
    for old in before:
        path, new = Path(old.path), records.get(Path(old.path))
        if not (old.photo and new) or new.taken is not None or new.content == old.record.content:
            continue
        relatives = session.store.files.sharing(match_keys(path, new))
        if any(one.photo and one.record.content == new.content for one in relatives):
            continue  # another photo has taken its name
        if thumbnail := _thumbnail_if_wanted(session, old.photo):
            with suppress(PhotoError):
                if session.executor.submit(still_shows, path, thumbnail).result():
                    session.store.files.assign({old.path: old.photo})


def _thumbnail_if_wanted(session: Session, id: str) -> bytes | None:
    """Of a photo that they have marked, but not as a reject: a second try at a bad scan looks like it too."""
    photo = session.store.photos.get([id]).get(id)
    if not (photo and photo.own_marks) or bucket_meant(photo.own_marks, session.settings.sidecars) is Bucket.REJECT:
        return None
    return session.store.thumbnails.get(thumbnail_key(photo.capture.digest))
