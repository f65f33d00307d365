"""The main job, for the command line and the daemon alike."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from bridge.culling.choosing import quota
from bridge.errors import CullbridgeError
from bridge.pipeline import apply_verdicts
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.judging import Judging
from bridge.pipeline.session import Failure, Session
from bridge.pipeline.shoots import Shoots, named_shoots
from bridge.pipeline.write import Outcome, for_editor, sweep, write_sidecars
from bridge.sidecars.reading import Reader
from bridge.store.notes import ShootNotes, read_shoot, set_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.profiles import load_profile

ATTEMPTS = 3

Part = tuple[Shoots, list[Failure]]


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
class CullOptions:
    """`keep`, `profile` and `editor` are stored with each shoot. None goes on with what is stored."""

    dry_run: bool = False
    recull: bool = False  # also judge again the photos that were reviewed, edited or exported
    keep: Keep | None = None
    profile: str | None = None  # "" for the one in the settings
    editor: str | None = None  # likewise


def cull(session: Session, roots: Sequence[Path], request: CullOptions) -> Iterator[Outcome | Failure]:
    """Cull all that is under these resolved folders or files."""
    load_profile(session.store, request.profile or session.settings.profile)  # a wrong name must not cost an analysis
    store, parts, shares = session.store, _parts(session, roots), {}
    missing = {id for root in roots for id in store.photos.ids_under(root)}
    if request.keep and request.keep.amount is not None:
        ahead = deque(islice(parts, 2))
        several = sum(len(shoots) for shoots, _ in ahead) > 1
        parts = chain((ahead.popleft() for _ in range(len(ahead))), parts)  # each is let go once it is used
        if several:
            shares, parts = _shares(session, parts, request, request.keep), _parts(session, roots)
            request = replace(request, keep=None)
    if not request.dry_run:
        for root in roots:
            store.ignored.release_under(root)
    for shoots, failures in parts:
        missing.difference_update(capture.id for captures in shoots.values() for capture in captures)
        yield from failures
        yield from cull_shoots(session, shoots, request, shares)
    if not request.dry_run:
        store.photos.mark_gone(missing)  # they leave the page and the API; all about them is kept, for their return


def cull_shoots(
    session: Session, shoots: Shoots, request: CullOptions, shares: Mapping[str, Keep] | None = None
) -> list[Outcome]:
    """`shares` are quotas for single shoots. They are read and written together, as one folder may hold thousands."""
    reader, outcomes = Reader(session.settings.sidecars), []
    by_editor: dict[str | None, list[Photo]] = defaultdict(list)
    for id, captures in shoots.items():
        own = replace(request, keep=(shares or {}).get(id, request.keep))
        by_editor[_notes(session, id, own).editor] += _decide(session, captures, id, own, reader)
    if not request.dry_run:
        sweep(session, chain.from_iterable(by_editor.values()))
    for editor, entries in by_editor.items():  # a dry run has not stored the editor with its shoot
        outcomes += write_sidecars(for_editor(session, editor), entries, request.dry_run, request.recull)
    return outcomes


def _parts(session: Session, roots: Sequence[Path]) -> Iterator[Part]:
    for captures, failures in Analyser(session).parts(roots):
        yield named_shoots(session, captures), failures


def _decide(
    session: Session, captures: Sequence[Capture], shoot: str, request: CullOptions, reader: Reader
) -> list[Photo]:
    store = session.store
    for attempts_left in reversed(range(ATTEMPTS)):
        judging, notes = Judging(session, captures), _notes(session, shoot, request)
        keep = request.keep.of(len(captures)) if request.keep else apply_verdicts.stored_quota(judging, shoot)
        verdicts = judging.verdicts(judging.stacks(), notes.profile or session.settings.profile)
        entries = apply_verdicts.entries_for(
            judging, apply_verdicts.standing(judging, verdicts, keep, request.recull, reader), shoot
        )
        notes = replace(notes, keep=None if keep is None else keep + apply_verdicts.keepers_elsewhere(judging, shoot))
        if request.dry_run or (notes == read_shoot(store, shoot) and not apply_verdicts.changed(judging, entries)):
            break
        # Judging takes too long to hold the lock, so check afterwards that nobody came between.
        with store.transaction():
            if not (attempts_left and apply_verdicts.is_stale(judging)):
                apply_verdicts.publish(judging, entries)
                set_shoot(store, shoot, notes)
                break
    return entries


def _notes(session: Session, shoot: str, request: CullOptions) -> ShootNotes:
    stored = read_shoot(session.store, shoot)
    profile = stored.profile if request.profile is None else request.profile or None
    return replace(stored, profile=profile, editor=stored.editor if request.editor is None else request.editor or None)


def _shares(session: Session, parts: Iterable[Part], request: CullOptions, keep: Keep) -> dict[str, Keep]:
    """One quota over several shoots goes to the best photos of them all."""
    claims, photos = {}, 0
    for shoots, _ in parts:
        for id, captures in shoots.items():
            judging, profile = Judging(session, captures), _notes(session, id, request).profile
            claims[id] = quota.claims(judging.verdicts(judging.stacks(), profile or session.settings.profile))
            photos += len(captures)
    shares = quota.share_out(list(claims.values()), keep.of(photos) or 0)
    return dict(zip(claims, map(Keep, shares), strict=True))
