"""The photographer's own stars, labels and flags, given through Cullbridge and not in an editor."""

from collections.abc import Callable, Sequence
from functools import cache

from bridge.pipeline.changes.edit import Edit
from bridge.pipeline.session import Session
from bridge.pipeline.write import Outcome, write_sidecars
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import choices_in, is_untouched
from bridge.sidecars.settings import SidecarSettings
from bridge.store.corrections import photo_state
from bridge.store.photos import Photo

# From the marks that an editor shows and the photographer's own, the marks to write.
Choice = Callable[[Marks, Marks, SidecarSettings], Marks]


def mark(session: Session, photos: Sequence[Photo], marks: Marks | Choice | None) -> Edit:
    """None takes their marks back: first those given here and, where there are none, those given elsewhere."""
    settings = session.settings.sidecars

    @cache
    def asked(ours: Marks, own: Marks) -> dict[str, object]:
        if callable(marks):
            return {"decided": marks(own.over(ours), own, settings)}
        return {"withdraw": True} if marks is None else {"decided": marks}

    # Read the sidecars first: an editor may have changed them a moment ago, and undo must return to that.
    photos = _looked_at(session, photos)
    had = {photo.id: photo_state(photo) for photo in photos}
    told = {one.id: asked(settings.marks(one.verdict) if one.verdict else Marks(), had[one.id].marks) for one in photos}
    outcomes = write_sidecars(session, photos, told=told)
    before = {photo.id: choices_in(photo.stored_journal) for photo in photos}
    # The page must not show a decision that no sidecar holds.
    refused = [outcome.photo for outcome in outcomes if outcome.failures and not outcome.changes]
    write_sidecars(session, refused, told={photo.id: {"restore": before[photo.id]} for photo in refused})
    states = ((outcome.photo.id, photo_state(outcome.photo)) for outcome in outcomes)
    after = {id: state.marks for id, state in states if state != had[id]}  # of those that changed

    def undo(session: Session) -> list[Outcome]:
        now = _looked_at(session, list(session.store.photos.get(after).values()))
        # What they have changed in an editor since is newer than the decision, and stays.
        standing = [photo for photo in now if photo.own_marks == after[photo.id]]
        return write_sidecars(session, standing, told={photo.id: {"restore": before[photo.id]} for photo in standing})

    return Edit(outcomes, undo)


def _looked_at(session: Session, photos: Sequence[Photo]) -> list[Photo]:
    touched = [
        photo
        for photo in photos
        if not (photo.stored_journal.get("key") and is_untouched(photo.stored_journal["stamps"]))
    ]
    read = {outcome.photo.id: outcome.photo for outcome in write_sidecars(session, touched)}
    return [read.get(photo.id, photo) for photo in photos]
