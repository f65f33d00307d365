"""What the photographer changes on the page. Each change comes with the way to take it back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from bridge import library
from bridge.culling.verdict import Bucket
from bridge.daemon.review.tiles import Tiles
from bridge.library import Analyser, CullOptions, Keep, Outcome, Session, cull_shoots, write_sidecars
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import for_bucket
from bridge.sidecars.ownership.journal import recalled
from bridge.sidecars.settings import SidecarSettings
from bridge.store.notes import read_shoot
from bridge.store.photos import Photo

# From the marks that an editor shows and the photographer's own, the marks to write.
Choice = Callable[[Marks, Marks, SidecarSettings], Marks]
Undo = Callable[[Session], list[Outcome]]


@dataclass(frozen=True)
class Edit:
    outcomes: list[Outcome]
    undo: Undo


def decide(session: Session, entries: Sequence[Photo], choice: Choice | None) -> Edit:
    """No choice withdraws the page's decisions, and our verdict shows again."""
    settings = session.settings.sidecars
    tiles = Tiles(settings)
    # Read the sidecars first: an editor may have changed them a moment ago, and undo must return to that.
    entries = [outcome.entry for outcome in write_sidecars(session, entries)]
    told = {
        entry.id: {"decided": choice(*tiles.standing(entry)[1:], settings)} if choice else {"withdraw": True}
        for entry in entries
    }
    outcomes = write_sidecars(session, entries, told=told)
    # The page must not show a decision that no sidecar holds.
    write_sidecars(session, [outcome.entry for outcome in outcomes if outcome.failures])
    before = {entry.id: recalled(entry.memo)[0] for entry in entries}
    after = {outcome.entry.id: recalled(outcome.entry.memo)[0].marks for outcome in outcomes}

    def undo(session: Session) -> list[Outcome]:
        now = [outcome.entry for outcome in write_sidecars(session, list(session.store.photos.get(before).values()))]
        # What they have changed in an editor since is newer than the decision, and stays.
        standing = [entry for entry in now if recalled(entry.memo)[0].marks == after[entry.id]]
        back = {id: {"withdraw": True, "decided": was.marks if was.corrected else None} for id, was in before.items()}
        return write_sidecars(session, standing, told=back)

    return Edit(outcomes, undo)


def restacked(done: library.Restacked) -> Edit:
    return Edit(done.outcomes, lambda session: library.restore_stacks(session, done.before))


def choose_best(session: Session, entry: Photo) -> Edit:
    """The best frame is a keeper, even one that they had marked down before."""
    leading = restacked(library.choose_leader(session, entry.id))
    entry = session.store.photos.get([entry.id])[entry.id]
    if Tiles(session.settings.sidecars).standing(entry)[0] is Bucket.KEEP:
        return leading
    kept = decide(session, [entry], partial(for_bucket, Bucket.KEEP))
    return Edit(leading.outcomes + kept.outcomes, lambda session: kept.undo(session) + leading.undo(session))


def keep(session: Session, entries: Sequence[Photo], count: int | None) -> Edit:
    """Bring the keepers among a shoot's photos to this number. None judges every photo on its merits again."""
    shoot = entries[0].shoot
    before = read_shoot(session.store, shoot).keep
    if count is not None:
        # The quota counts our verdicts, and the photographer means theirs too.
        tiles = Tiles(session.settings.sidecars)
        shown = sum(tiles.standing(entry)[0] is Bucket.KEEP for entry in entries)
        count = max(0, count - shown + len(session.store.photos.keepers(shoot)))
    return Edit(_set_quota(session, shoot, count), lambda session: _set_quota(session, shoot, before))


def _set_quota(session: Session, shoot: str, count: int | None) -> list[Outcome]:
    """`count` is as it is stored, with the keepers whose files have been moved away."""
    photos = session.store.photos
    captures, _ = Analyser(session).analyse([entry.capture for entry in photos.in_shoot(shoot)])
    if count is not None:
        count = max(0, count - len(photos.keepers(shoot) - {capture.id for capture in captures}))
    outcomes = cull_shoots(session, {shoot: captures}, CullOptions(keep=Keep(count)))
    return [outcome for outcome in outcomes if outcome.changes or outcome.failures]
