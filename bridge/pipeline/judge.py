"""Stage 3: judge analysed photos and store their verdicts. Culls, arrivals and the page's edits all come here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bridge.errors import CullbridgeError
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.judging import travel
from bridge.pipeline.judging.selection import Selection
from bridge.pipeline.judging.stacks import Judging, second_pass
from bridge.pipeline.options import CullOptions
from bridge.pipeline.session import Failure, Session
from bridge.sidecars.reading import Reader
from bridge.store.notes import ShootNotes, read_notes, read_shoot, set_notes, set_shoot
from bridge.store.photos import Capture, Photo


@dataclass(frozen=True)
class Scope:
    """What to judge of one shoot: all of it, or some stacks."""

    shoot: str
    captures: Sequence[Capture]
    options: CullOptions
    stacks: Callable[[Judging], Sequence[Sequence[str]]] | None = None  # picks those to judge
    as_stacked: bool = False  # culled photos stay in their stacks, which takes a third off the time
    exact: bool = False  # under a quota, other stacks make up for keepers that these gain or lose
    present: Collection[str] = ()  # photos whose files are recorded even if their stacks are not judged
    notes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by photo; stored with the verdicts
    known: Mapping[str, Photo] = field(default_factory=dict)  # stored photos that need not be read again


class Judged(NamedTuple):
    photos: list[Photo]
    before: Mapping[str, Photo]  # those of them that were stored already, as they were
    shoot: ShootNotes


def judge(session: Session, scopes: Sequence[Scope]) -> tuple[list[Judged], list[Failure]]:
    """A result for each scope. The failures are closer looks that their photos were judged without."""
    reader, store, results = Reader(session.settings.sidecars), session.store, []
    travel.restore(session, {one.shoot: one.captures for one in scopes}, any(one.options.dry_run for one in scopes))
    judgings, failures = prepare(session, scopes)
    for scope, judging in zip(scopes, judgings, strict=True):
        stored = read_shoot(store, scope.shoot)
        judged = _decide(scope, judging, reader)
        if not scope.options.dry_run and (judged.shoot != stored or scope.notes or _changed(judged)):
            # Judging takes too long to hold the lock. If someone came between, the second try is mostly cached.
            with store.transaction():
                if stored != read_shoot(store, scope.shoot) or _is_stale(judging, judged):
                    (judging,), _ = prepare(replace(session, progress=lambda *_: None), [scope])
                    judged = _decide(scope, judging, Reader(session.settings.sidecars))
                _publish(session, scope, judged)
        results.append(judged)
    return results, failures


def prepare(
    session: Session, scopes: Sequence[Scope], only: set[str] | None = None
) -> tuple[list[Judging], list[Failure]]:
    """Stack the photos, and take the closer looks that their stacks need, or `only` those of some submodels."""
    analyser = Analyser(session)
    judgings = [Judging(session, scope.captures, scope.shoot, scope.notes, analyser, scope.known) for scope in scopes]
    for scope, judging in zip(scopes, judgings, strict=True):
        judging.choose((scope.stacks or (_stored_stacks if scope.as_stacked else Judging.stacks))(judging))
    return judgings, second_pass(session, judgings, only)


def keepers_elsewhere(session: Session, shoot: str, here: Collection[str]) -> int:
    """A stored quota counts the whole shoot's keepers, also those in other folders or moved away."""
    return len(session.store.photos.keepers(shoot).difference(here))


def _stored_stacks(judging: Judging) -> list[list[str]]:
    stacks, stored = defaultdict(list), judging.session.store.photos.stack_ids(judging.captures)
    for id, stack in stored.items():
        stacks[stack].append(id)
    return list(stacks.values()) if len(stored) == len(judging.captures) else judging.stacks()


def _decide(scope: Scope, judging: Judging, reader: Reader) -> Judged:
    session, options = judging.session, scope.options
    notes = options.over(read_shoot(session.store, scope.shoot))
    if notes.each is not None and not judging.recognises:
        if options.keep:
            raise CullbridgeError("to keep the best of each person, first find the people: cullbridge people DIR")
        notes = replace(notes, each=None)  # their faces have been forgotten since
    verdicts = judging.verdicts(notes.profile or session.settings.profile)
    selection = Selection(judging, reader, options.recull)
    if scope.stacks:
        verdicts = selection.for_stacks(
            verdicts, (notes.keep, notes.each) != (None, None), scope.exact and notes.each is None
        )
    else:
        keep = options.keep.of(len(scope.captures)) if options.keep else _stored_quota(judging)
        verdicts = selection.for_shoot(verdicts, keep, notes.each)
        whole = None if keep is None else keep + keepers_elsewhere(session, scope.shoot, judging.captures)
        notes = replace(notes, keep=whole)
    standing = {id: photo.verdict for id in scope.present if (photo := judging.previous.get(id)) and photo.verdict}
    standing |= {verdict.photo: verdict for verdict in verdicts}
    before = judging.previous | session.store.photos.get(standing.keys() - judging.captures.keys())
    photos = [
        Photo(
            judging.captures.get(id) or before[id].capture,
            scope.shoot,
            verdict,
            before[id].stored_journal if id in before else {},
        )
        for id, verdict in standing.items()
    ]
    return Judged(sorted(photos, key=lambda photo: photo.capture.path), before, notes)


def _stored_quota(judging: Judging) -> int | None:
    """What is left for these photos of the quotas that their shoots were given."""
    session = judging.session
    shoots = {judging.shoot, *(photo.shoot for photo in judging.previous.values())}
    quotas = {id: keep for id in shoots if (keep := read_shoot(session.store, id).keep) is not None}
    if not quotas:
        return None
    return sum(max(0, keep - keepers_elsewhere(session, id, judging.captures)) for id, keep in quotas.items())


def _changed(judged: Judged) -> list[Photo]:
    return [photo for photo in judged.photos if photo != judged.before.get(photo.id)]


def _is_stale(judging: Judging, judged: Judged) -> bool:
    """Whether someone else has changed these photos' verdicts or notes since judging began."""
    store, before = judging.session.store, judged.before
    if read_notes(store, judging.captures) != judging.stored_notes:
        return True
    changes = store.photos.changes({*judging.captures, *before}).items()
    touched = store.photos.get(id for id, change in changes if id not in before or before[id].change != change)
    return any(id not in before or before[id].verdict != photo.verdict for id, photo in touched.items())


def _publish(session: Session, scope: Scope, judged: Judged) -> None:
    store, changed = session.store, _changed(judged)
    store.photos.put(changed)
    store.files.assign({path: photo.id for photo in changed for path in photo.capture.files})
    set_shoot(store, scope.shoot, judged.shoot)
    for id, fields in scope.notes.items():
        set_notes(store, [id], **fields)
