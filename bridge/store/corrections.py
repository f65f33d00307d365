"""The photographer's changes to our verdicts, kept for learning their taste."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import FIELDS, Marks, PluginReport, State
from bridge.sidecars.ownership.journal import state_of
from bridge.store.photos import Photo
from bridge.store.store import Store


@dataclass(frozen=True)
class Correction:
    photo: str
    path: str  # where it was last seen
    marks: Marks  # their own
    ours: Tier  # our verdict at the time


def photo_state(photo: Photo) -> State:
    """The photographer's work on a stored photo, as of the last look at its sidecars."""
    return state_of(photo.stored_journal)


def all_corrections(store: Store) -> list[Correction]:
    bodies = store.corrections.all()
    paths = {photo.id: photo.capture.path for photo in store.photos.each(bodies)}
    return [
        Correction(id, paths.get(id, body["path"]), Marks(**body["marks"]), Tier(body["ours"]))
        for id, body in bodies.items()
    ]


def keep_corrections(store: Store, seen: Iterable[tuple[Photo, State, State]]) -> None:
    """Each photo comes with its state before and after. A correction is forgotten only when it is taken back."""
    changed, withdrawn = {}, []
    for photo, before, after in seen:
        if after.corrected and photo.verdict and (not before.corrected or before.certain != after.certain):
            changed[photo.id] = {"path": photo.capture.path, "marks": vars(after.certain), "ours": photo.verdict.tier}
        elif before.corrected and not after.corrected:
            withdrawn.append(photo.id)
    store.corrections.update(changed)
    store.corrections.delete(*withdrawn)


def keep_reports(store: Store, reports: Mapping[str, PluginReport]) -> None:
    """Marks that exist only in an editor's catalog, by path. They wait until that photo's sidecars are written."""
    bodies = {ascii(path): asdict(report) for path, report in reports.items() if report.marks}
    store.documents("report").update({name: body.pop("marks") | body for name, body in bodies.items()})


def waiting_reports(store: Store, photos: Sequence[Photo]) -> dict[str, PluginReport]:
    """By photo id. Where its files disagree, the leading one counts."""
    ids = {ascii(path): photo.id for photo in photos for path in photo.capture.files}
    waiting, reports = store.documents("report").among(ids), dict[str, PluginReport]()
    for name, id in ids.items():
        if body := waiting.get(name):
            new = PluginReport(Marks(*(body.pop(field) for field in FIELDS)), **body)
            lead = reports.get(id, new)
            reports[id] = replace(lead, marks=lead.marks.over(new.marks), doubtful=lead.doubtful or new.doubtful)
    return reports


def forget_reports(store: Store, photos: Sequence[Photo]) -> None:
    store.documents("report").delete(*(ascii(path) for photo in photos for path in photo.capture.files))
