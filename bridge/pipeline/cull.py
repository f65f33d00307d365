"""A cull of whole folders or shoots: the stages in order."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path

from bridge.culling.choosing import quota
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.changes.edit import Edit
from bridge.pipeline.judge import Scope, judge, keepers_elsewhere, prepare
from bridge.pipeline.judging.selection import Selection
from bridge.pipeline.options import CullOptions, Keep
from bridge.pipeline.reports.overview import Overview
from bridge.pipeline.session import Failure, Session, unreadable
from bridge.pipeline.shoots import batches
from bridge.pipeline.shoots.membership import Shoots, named_shoots, one_shoot
from bridge.pipeline.write import Outcome, for_editor, sweep, write_sidecars
from bridge.sidecars.reading import Reader
from bridge.store.notes import read_shoot
from bridge.store.photos import Capture, Photo
from bridge.store.profiles import load_profile

_WORTH_WAITING_FOR = 250  # photos, whose sidecars take under a second
_AS_STORED = CullOptions()
_shoot = attrgetter("shoot")

Part = tuple[Shoots, list[Failure], list[Path]]  # the last are pictures of kinds that we do not read


def cull(
    session: Session, roots: Sequence[Path], options: CullOptions = _AS_STORED, overview: Overview | None = None
) -> Iterator[Outcome | Failure]:
    """Cull all that is under these resolved folders or files. `overview` is told what the keepers cover."""
    load_profile(session.store, options.profile or session.settings.profile)  # a wrong name must not cost an analysis
    store, parts, shares = session.store, _parts(session, roots, options), {}
    missing = {id for root in roots for id in store.photos.ids_under(root)}
    if options.keep and options.keep.amount is not None and not options.keep.each:
        ahead = deque(islice(parts, 2))
        several = sum(len(shoots) for shoots, *_ in ahead) > 1
        parts = chain((ahead.popleft() for _ in range(len(ahead))), parts)  # each is let go once it is used
        if several:
            shares, parts = _shares(session, parts, options, options.keep), _parts(session, roots, options)
    for shoots, failures, left_out in parts:
        captures = list(chain.from_iterable(shoots.values()))
        missing.difference_update(capture.id for capture in captures)
        if not options.dry_run:
            remember_failures(session, captures, failures)
        yield from failures
        outcomes = cull_shoots(session, shoots, options, shares)
        if overview:
            overview.leave_out(left_out)
            for shoot, members in groupby(sorted((one.photo for one in outcomes), key=_shoot), _shoot):
                overview.add_shoot(session, shoot, list(members))
        yield from outcomes
        del outcomes  # or they would stay in memory beside the next part's
    if overview:
        overview.finish(session, options.keep)
    if not options.dry_run:
        # Only now: after a cull that was stopped, the daemon must still leave the old files of a watched folder alone.
        for root in roots:
            store.ignored.release_under(root)
        store.photos.mark_gone(missing)  # they leave the page and the API; all about them is kept, for their return


def cull_shoots(
    session: Session, shoots: Shoots, options: CullOptions, shares: Mapping[str, Keep] | None = None
) -> list[Outcome]:
    """`shares` are quotas for single shoots. They are read and written together, as one folder may hold thousands."""
    scopes = [
        Scope(id, captures, replace(options, keep=shares.get(id)) if shares else options)
        for id, captures in shoots.items()
    ]
    results, failures = judge(session, [scope for scope in scopes if scope.captures])
    by_editor: dict[str | None, list[Photo]] = defaultdict(list)
    for judged in results:
        by_editor[judged.shoot.editor] += judged.photos
    if not options.dry_run:
        sweep(session, chain.from_iterable(by_editor.values()))
    outcomes = []
    for editor, photos in by_editor.items():  # a dry run has not stored the editor with its shoot
        outcomes += write_sidecars(for_editor(session, editor), photos, options.dry_run)
    return with_failures(outcomes, failures)


def remember_failures(session: Session, analysed: Iterable[Capture], failures: Sequence[Failure]) -> None:
    """For the review page's list of bad files."""
    session.store.failures.clear(path for capture in analysed for path in capture.files)
    session.store.failures.add(failures)


def with_failures(outcomes: list[Outcome], failures: Sequence[Failure]) -> list[Outcome]:
    """Add to each photo's outcome what failed in its files."""
    by_path = {failure.path: failure for failure in failures}
    return [
        replace(one, failures=failed + one.failures)
        if (failed := [by_path[path] for path in one.photo.capture.files if path in by_path])
        else one
        for one in outcomes
    ]


def rejudge(session: Session, shoot: str, options: CullOptions = _AS_STORED, restack: bool = False) -> list[Outcome]:
    """Judge a culled shoot again from the store, without looking for new files. Its stacks stay, unless `restack`."""
    had = {photo.id: photo for photo in session.store.photos.in_shoot(shoot)}
    captures, _ = Analyser(session).analyse([photo.capture for photo in had.values()])
    if not captures:
        return []
    (judged,), failures = judge(session, [Scope(shoot, captures, options, as_stacked=not restack, known=had)])
    if not session.write_later or len(had) <= _WORTH_WAITING_FOR:
        return with_failures(write_sidecars(session, judged.photos), failures)
    changed = [photo for photo in judged.photos if photo.verdict != had[photo.id].verdict]
    at_once = changed if len(changed) <= _WORTH_WAITING_FOR else []
    written = {outcome.photo.id: outcome for outcome in write_sidecars(session, at_once)}
    session.write_later(judged.photos)
    return with_failures([written.get(photo.id) or Outcome(photo) for photo in judged.photos], failures)


def set_quota(session: Session, shoot: str, count: int | None) -> Edit:
    """Keep this many of the photos that the shoot now has, their own keepers included. Gives those that changed."""
    photos, before = session.store.photos, quota_of(session, shoot)
    cursor = photos.cursor()
    outcomes = rejudge(session, shoot, CullOptions(keep=Keep(count)))
    changes = photos.changes(one.photo.id for one in outcomes)
    changed = (one for one in outcomes if one.failures or changes[one.photo.id] > cursor)
    return Edit(changed, lambda session: set_quota(session, shoot, before))


def quota_of(session: Session, shoot: str) -> int | None:
    """As `set_quota` takes it."""
    keep = read_shoot(session.store, shoot).keep
    return keep and max(0, keep - keepers_elsewhere(session, shoot, session.store.photos.ids_in_shoot(shoot)))


def _parts(session: Session, roots: Sequence[Path], options: CullOptions) -> Iterator[Part]:
    analyser = Analyser(session)
    for part in batches.parts(session, roots, options.one_shoot):
        captures, failures = analyser.files(part.files)
        shoots = (
            one_shoot(session, roots, captures, options.dry_run)
            if options.one_shoot
            else named_shoots(session, captures)
        )
        yield shoots, unreadable(part) + failures, part.left_out


def _shares(session: Session, parts: Iterable[Part], options: CullOptions, keep: Keep) -> dict[str, Keep]:
    """One quota, shared among several shoots."""
    claims, photos, reader = {}, 0, Reader(session.settings.sidecars)
    for shoots, *_ in parts:
        for judging in prepare(session, [Scope(id, captures, options) for id, captures in shoots.items()])[0]:
            profile = options.over(read_shoot(session.store, judging.shoot)).profile or session.settings.profile
            claims[judging.shoot] = Selection(judging, reader, options.recull).claim(judging.verdicts(profile))
            photos += len(judging.captures)
    shares = quota.share_out(list(claims.values()), keep.of(photos) or 0)
    return dict(zip(claims, map(Keep, shares), strict=True))
