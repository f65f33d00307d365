"""The photographer's changes to our verdicts, kept for learning their taste."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import Marks, State
from bridge.sidecars.ownership.journal import recalled
from bridge.store.photos import Photo
from bridge.store.store import Store


@dataclass(frozen=True)
class Correction:
    photo: str
    path: str  # where it was when they made it
    marks: Marks  # their own
    ours: Tier  # our verdict at the time


def entry_state(entry: Photo) -> State:
    """The photographer's work on a stored photo, as of the last look at its sidecars."""
    return recalled(entry.memo)[0]


def all_corrections(store: Store) -> list[Correction]:
    return [
        Correction(photo, body["path"], Marks(**body["marks"]), Tier(body["ours"]))
        for photo, body in store.corrections.all().items()
    ]


def keep_corrections(store: Store, seen: Iterable[tuple[Photo, State, State]]) -> None:
    """Each photo comes with its state before and after. A correction is forgotten only when it is taken back."""
    for entry, before, after in seen:
        if after.corrected and entry.verdict and (not before.corrected or before.marks != after.marks):
            body = {"path": entry.capture.path, "marks": vars(after.marks), "ours": entry.verdict.tier}
            store.corrections.put(entry.id, body)
        elif before.corrected and not after.corrected:
            store.corrections.delete(entry.id)


def keep_reports(store: Store, marks: Mapping[str, Marks]) -> None:
    """Marks that exist only in an editor's catalog, by path. They wait until that photo's sidecars are written."""
    store.documents("report").update({ascii(path): vars(own) for path, own in marks.items() if own})


def waiting_reports(store: Store, entries: Sequence[Photo]) -> dict[str, Marks]:
    """By photo id. Where its files disagree, the leading one counts."""
    photos = {ascii(path): entry.id for entry in entries for path in entry.capture.files}
    waiting, marks = store.documents("report").among(photos), dict[str, Marks]()
    for name, photo in photos.items():
        if name in waiting:
            marks[photo] = marks.get(photo, Marks()).over(Marks(**waiting[name]))
    return marks


def forget_reports(store: Store, entries: Sequence[Photo]) -> None:
    store.documents("report").delete(*(ascii(path) for entry in entries for path in entry.capture.files))
