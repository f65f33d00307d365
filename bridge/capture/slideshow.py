"""Culled photos as the selection, the slideshow and the crops need them."""

from collections.abc import Collection, Sequence

from bridge.capture.advice import has_fault
from bridge.capture.crops import Crops, score_crops
from bridge.capture.selection import Candidate
from bridge.culling.verdict import Bucket
from bridge.library import Session, analyse
from bridge.sidecars.ownership.buckets import bucket_meant
from bridge.store.corrections import photo_state
from bridge.store.notes import read_notes
from bridge.store.photos import Photo


def candidates(session: Session, photos: Sequence[Photo]) -> list[Candidate]:
    """In the order given, less the rejects. The photographer's own marks count before our verdict."""
    notes, found = read_notes(session.store, (photo.id for photo in photos)), []
    for photo in photos:
        if verdict := photo.verdict:
            theirs = bucket_meant(photo_state(photo).marks, session.settings.sidecars)
            if (bucket := theirs or verdict.bucket) is not Bucket.REJECT:
                merit = (bucket is Bucket.KEEP, theirs is Bucket.KEEP or notes[photo.id].leader, verdict.score)
                faces = sum(not face.bystander for face in verdict.faces)
                found.append(Candidate(photo.id, notes[photo.id].burst or verdict.stack, faces, merit))
    return found


def for_guests(session: Session, photos: Sequence[Photo], arriving: Collection[str]) -> list[Candidate]:
    """`photos` are newest first. Left out are frames to shoot again, unless kept by hand, and unfinished bursts."""
    faulty = {photo.id for photo in photos if photo.verdict and has_fault(photo.verdict)}
    unfinished = {*arriving, *(photo.verdict.stack for photo in photos[:1] if photo.verdict and "" in arriving)}
    usable = (one for one in candidates(session, photos) if one.group not in unfinished)
    return [one for one in usable if one.photo not in faulty or one.merit[0]]


def crops_of(session: Session, photo: Photo) -> Crops:
    """The photo is decoded only if its stored features are from before an upgrade."""
    (shot,) = analyse(session, [photo])
    return score_crops(shot.features, photo.verdict.faces if photo.verdict else [])
