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
from bridge.store.corrections import entry_state
from bridge.store.notes import read_notes
from bridge.store.photos import Photo

# From the marks that an editor shows and the photographer's own, the marks to write.
Choice = Callable[[Marks, Marks, SidecarSettings], Marks]
Undo = Callable[[Session], list[Outcome]]


@dataclass(frozen=True)
class Edit:
    outcomes: list[Outcome]
    undo: Undo


def decide(session: Session, entries: Sequence[Photo], choice: Choice | None) -> Edit:
    """No choice takes their marks back: first the page's decisions and, where there are none, those given elsewhere."""
    tiles = Tiles(settings := session.settings.sidecars)
    marks_for = cache(lambda shown, own: choice and choice(shown, own, settings))
    # Read the sidecars first: an editor may have changed them a moment ago, and undo must return to that.
    entries = _looked_at(session, entries)
    told = {
        entry.id: {"decided": marks_for(*tiles.standing(entry)[1:])} if choice else {"withdraw": True}
        for entry in entries
    }
    outcomes = write_sidecars(session, entries, told=told)
    before = {entry.id: choices_in(entry.memo) for entry in entries}
    # The page must not show a decision that no sidecar holds.
    refused = [outcome.entry for outcome in outcomes if outcome.failures and not outcome.changes]
    write_sidecars(session, refused, told={entry.id: {"restore": before[entry.id]} for entry in refused})
    had = {entry.id: entry_state(entry) for entry in entries}
    states = ((outcome.entry.id, entry_state(outcome.entry)) for outcome in outcomes)
    after = {id: state.marks for id, state in states if state != had[id]}  # of those that changed

    def undo(session: Session) -> list[Outcome]:
        now = _looked_at(session, list(session.store.photos.get(after).values()))
        # What they have changed in an editor since is newer than the decision, and stays.
        standing = [entry for entry in now if entry.verdict and entry_state(entry).marks == after[entry.id]]
        return write_sidecars(session, standing, told={entry.id: {"restore": before[entry.id]} for entry in standing})

    return Edit(outcomes, undo)


def reset(session: Session, entries: Sequence[Photo]) -> Edit:
    """Takes back their marks and their choice of a frame as the best of its stack."""
    notes = read_notes(session.store, (entry.id for entry in entries))
    leaders = [entry.id for entry in entries if notes[entry.id].leader]
    unmarked = decide(session, entries, None)
    if not leaders:
        return unmarked
    led = restacked(library.clear_leaders(session, leaders))
    return Edit(unmarked.outcomes + led.outcomes, lambda session: led.undo(session) + unmarked.undo(session))


def _looked_at(session: Session, entries: Sequence[Photo]) -> list[Photo]:
    touched = [entry for entry in entries if not (entry.memo.get("key") and is_untouched(entry.memo["stamps"]))]
    read = {outcome.entry.id: outcome.entry for outcome in write_sidecars(session, touched)}
    return [read.get(entry.id, entry) for entry in entries]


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
