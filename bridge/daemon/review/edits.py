"""What the photographer changes on the page. Each change comes with the way to take it back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from bridge import library
from bridge.culling.verdict import Bucket
from bridge.daemon.review.tiles import Tiles
from bridge.library import Outcome, Session, write_sidecars
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import for_bucket
from bridge.sidecars.ownership.journal import choices_in, is_untouched
from bridge.sidecars.settings import SidecarSettings
from bridge.store.corrections import photo_state
from bridge.store.notes import read_notes
from bridge.store.photos import Photo

# From the marks that an editor shows and the photographer's own, the marks to write.
Choice = Callable[[Marks, Marks, SidecarSettings], Marks]
Undo = Callable[[Session], list[Outcome]]


@dataclass(frozen=True)
class Edit:
    outcomes: list[Outcome]
    undo: Undo


def decide(session: Session, photos: Sequence[Photo], choice: Choice | None) -> Edit:
    """No choice takes their marks back: first the page's decisions and, where there are none, those given elsewhere."""
    tiles = Tiles(settings := session.settings.sidecars)
    marks_for = cache(lambda shown, own: choice and choice(shown, own, settings))
    # Read the sidecars first: an editor may have changed them a moment ago, and undo must return to that.
    photos = _looked_at(session, photos)
    told = {
        photo.id: {"decided": marks_for(*tiles.standing(photo)[1:])} if choice else {"withdraw": True}
        for photo in photos
    }
    outcomes = write_sidecars(session, photos, told=told)
    before = {photo.id: choices_in(photo.stored_journal) for photo in photos}
    # The page must not show a decision that no sidecar holds.
    refused = [outcome.photo for outcome in outcomes if outcome.failures and not outcome.changes]
    write_sidecars(session, refused, told={photo.id: {"restore": before[photo.id]} for photo in refused})
    had = {photo.id: photo_state(photo) for photo in photos}
    states = ((outcome.photo.id, photo_state(outcome.photo)) for outcome in outcomes)
    after = {id: state.marks for id, state in states if state != had[id]}  # of those that changed

    def undo(session: Session) -> list[Outcome]:
        now = _looked_at(session, list(session.store.photos.get(after).values()))
        # What they have changed in an editor since is newer than the decision, and stays.
        standing = [photo for photo in now if photo.verdict and photo_state(photo).marks == after[photo.id]]
        return write_sidecars(session, standing, told={photo.id: {"restore": before[photo.id]} for photo in standing})

    return Edit(outcomes, undo)


def reset(session: Session, photos: Sequence[Photo]) -> Edit:
    """Takes back their marks and their choice of a frame as the best of its stack."""
    notes = read_notes(session.store, (photo.id for photo in photos))
    leaders = [photo.id for photo in photos if notes[photo.id].leader]
    unmarked = decide(session, photos, None)
    if not leaders:
        return unmarked
    led = restacked(library.clear_leaders(session, leaders))
    return Edit(unmarked.outcomes + led.outcomes, lambda session: led.undo(session) + unmarked.undo(session))


def _looked_at(session: Session, photos: Sequence[Photo]) -> list[Photo]:
    touched = [
        photo
        for photo in photos
        if not (photo.stored_journal.get("key") and is_untouched(photo.stored_journal["stamps"]))
    ]
    read = {outcome.photo.id: outcome.photo for outcome in write_sidecars(session, touched)}
    return [read.get(photo.id, photo) for photo in photos]


def restacked(done: library.Restacked) -> Edit:
    return Edit(done.outcomes, lambda session: library.restore_stacks(session, done.before))


def choose_best(session: Session, photo: Photo) -> Edit:
    """The best frame is a keeper, even one that they had marked down before."""
    leading = restacked(library.choose_leader(session, photo.id))
    photo = session.store.photos.get([photo.id])[photo.id]
    if Tiles(session.settings.sidecars).standing(photo)[0] is Bucket.KEEP:
        return leading
    kept = decide(session, [photo], partial(for_bucket, Bucket.KEEP))
    return Edit(leading.outcomes + kept.outcomes, lambda session: kept.undo(session) + leading.undo(session))
