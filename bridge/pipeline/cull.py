"""The main job, for the command line and the daemon alike."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bridge.culling.quota import apply_quota
from bridge.culling.verdict import Bucket, Verdict
from bridge.errors import CullbridgeError
from bridge.pipeline import decide
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.judging import Judging, into_shoots
from bridge.pipeline.lasting import lasting_ids
from bridge.pipeline.notes import ShootNotes, read_shoot, set_shoot
from bridge.pipeline.profiles import load_profile
from bridge.pipeline.session import Failure, Session
from bridge.pipeline.write import Outcome, sweep, write_sidecars
from bridge.store.photos import Capture, Entry

ATTEMPTS = 3


@dataclass(frozen=True)
class Keep:
    """How many to keep. No amount asks for no quota: every photo on its merits."""

    amount: float | None
    percent: bool = False

    @classmethod
    def parse(cls, text: str) -> "Keep":
        text = text.strip().lower()
        if text == "auto":
            return cls(None)
        try:
            keep = cls(float(text[:-1].replace(",", ".")), True) if text.endswith("%") else cls(int(text))
            if keep.amount is not None and 0 <= keep.amount <= (100 if keep.percent else math.inf):
                return keep
        except ValueError:
            pass
        raise CullbridgeError(f"cannot keep {text!r}: give a number of photos, a share from 0% to 100%, or auto")

    def of(self, photos: int) -> int | None:
        if self.amount is None:
            return None
        if not self.percent:
            return int(min(self.amount, photos))
        return max(int(self.amount > 0), math.floor(photos * self.amount / 100 + 0.5))


@dataclass(frozen=True)
class Request:
    """`keep`, `profile` and `editor` are stored with each shoot. None goes on with what is stored."""

    dry_run: bool = False
    recull: bool = False  # also judge again the photos that were reviewed, edited or exported
    keep: Keep | None = None
    profile: str | None = None  # "" for the one in the settings
    editor: str | None = None  # likewise


def cull(session: Session, roots: Sequence[Path], request: Request) -> Iterator[Outcome | Failure]:
    """Cull all that is under these resolved folders or files."""
    load_profile(session.store, request.profile or session.settings.profile)  # a wrong name must not cost an analysis
    captures, failures = Analyser(session).folders(roots)
    yield from failures
    if not request.dry_run:
        session.store.spared.release(path for root in roots for path in session.store.spared.under(root))
        forget_missing(session, roots, captures)
    yield from cull_analysed(session, captures, request)


def cull_analysed(session: Session, captures: Sequence[Capture], request: Request) -> Iterator[Outcome]:
    shoots = into_shoots(session, captures)
    ids = shoot_ids(session, shoots)
    for shoot, id, keep in zip(shoots, ids, _shares(session, shoots, ids, request), strict=True):
        yield from cull_shoot(session, shoot, id, replace(request, keep=keep))


def cull_shoot(session: Session, captures: Sequence[Capture], shoot: str, request: Request) -> list[Outcome]:
    entries = _decide(session, captures, shoot, request)
    if not request.dry_run:
        sweep(session, entries)
    elif editor := _notes(session, shoot, request).editor:  # a real run has stored it with the shoot
        session = replace(session, settings=session.settings.with_sidecars(editor=editor))
    return write_sidecars(session, entries, request.dry_run, request.recull)


def shoot_ids(session: Session, shoots: Sequence[Sequence[Capture]]) -> list[str]:
    photos = session.store.photos
    groups = [[capture.id for capture in shoot] for shoot in shoots]
    previous = photos.shoot_ids(id for group in groups for id in group)
    return lasting_ids(groups, previous, [("shoot", ids[0]) for ids in groups], lambda new: photos.in_use("shoot", new))


def forget_missing(session: Session, roots: Sequence[Path], present: Sequence[Capture]) -> None:
    """Photos that are no longer there leave the page and the API. All about them is kept, for when they come back."""
    stored = {id for root in roots for id in session.store.photos.ids_under(root)}
    session.store.photos.mark_gone(stored - {capture.id for capture in present})


def _decide(session: Session, captures: Sequence[Capture], shoot: str, request: Request) -> list[Entry]:
    store = session.store
    for attempts_left in reversed(range(ATTEMPTS)):
        judging, notes = Judging(session, captures), _notes(session, shoot, request)
        keep = request.keep.of(len(captures)) if request.keep else decide.stored_quota(judging, shoot)
        verdicts = judging.verdicts(judging.stacks(), notes.profile or session.settings.profile)
        entries = decide.entries_for(judging, decide.standing(judging, verdicts, keep, request.recull), shoot)
        notes = replace(notes, keep=None if keep is None else keep + decide.keepers_elsewhere(judging, shoot))
        if request.dry_run or (notes == read_shoot(store, shoot) and not decide.changed(judging, entries)):
            break
        # Judging takes too long to hold the lock, so check afterwards that nobody came between.
        with store.transaction():
            if not (attempts_left and decide.is_stale(judging)):
                decide.publish(judging, entries)
                set_shoot(store, shoot, notes)
                break
    return entries


def _notes(session: Session, shoot: str, request: Request) -> ShootNotes:
    stored = read_shoot(session.store, shoot)
    profile = stored.profile if request.profile is None else request.profile or None
    return replace(stored, profile=profile, editor=stored.editor if request.editor is None else request.editor or None)


def _shares(session: Session, shoots: list[list[Capture]], ids: list[str], request: Request) -> Sequence[Keep | None]:
    """One quota over several shoots goes to the best photos of them all."""
    total = request.keep.of(sum(map(len, shoots))) if request.keep else None
    if total is None or len(shoots) == 1:
        return [request.keep] * len(shoots)
    verdicts: list[Verdict] = []
    for shoot, id in zip(shoots, ids, strict=True):
        judging = Judging(session, shoot)
        judged = judging.verdicts(judging.stacks(), _notes(session, id, request).profile or session.settings.profile)
        verdicts += (replace(verdict, faces=[]) for verdict in judged)
    shoot_of = {capture.id: id for shoot, id in zip(shoots, ids, strict=True) for capture in shoot}
    kept = Counter(shoot_of[verdict.photo] for verdict in apply_quota(verdicts, total) if verdict.bucket is Bucket.KEEP)
    return [Keep(kept[id]) for id in ids]
