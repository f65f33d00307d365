"""From judgements to the verdicts that stand: the quota, the photos that keep their verdict, and the store."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bridge.culling.choosing.quota import apply_quota
from bridge.culling.verdict import Bucket, Verdict
from bridge.pipeline.judging import Judging
from bridge.sidecars.reading import Reader
from bridge.store.notes import read_notes, read_shoot
from bridge.store.photos import Photo

QUOTA_ROUNDS = 12


def standing(
    judging: Judging, verdicts: list[Verdict], keep: int | None, recull: bool, reader: Reader
) -> list[Verdict]:
    """Apply the quota, and give each photo that was reviewed, edited or exported the verdict that it had."""
    settled: dict[str, bool] = {}

    def held(verdict: Verdict) -> Verdict:
        entry = judging.previous.get(verdict.photo)
        if recull or entry is None or entry.verdict is None or entry.verdict == verdict:
            return verdict
        if entry.id not in settled:
            capture, notes = judging.captures[entry.id], judging.notes[entry.id]
            settled[entry.id] = capture.exported or notes.reviewed or reader.state(capture.files, entry.memo).settled
        if not settled[entry.id]:
            return verdict
        return replace(entry.verdict, stack=verdict.stack, rank=verdict.rank, stack_size=verdict.stack_size)

    if keep is None:
        return [held(verdict) for verdict in verdicts]
    # Photos that keep their verdict count towards the quota, so the rest may need more or fewer places.
    tried: dict[int, list[Verdict]] = {}
    places, chapters = keep, judging.chapters()
    while places not in tried and len(tried) < QUOTA_ROUNDS:
        tried[places] = [held(verdict) for verdict in apply_quota(verdicts, places, chapters)]
        places = min(len(verdicts), max(0, places + keep - count_keepers(tried[places])))
    return min(tried.values(), key=lambda result: abs(keep - count_keepers(result)))


def within_quota(verdicts: Sequence[Verdict], had: Mapping[str, Verdict]) -> list[Verdict]:
    """For part of a shoot that has a quota: each stack keeps as many as it did, and a new one goes by its merits."""
    stacks = defaultdict(list)
    for verdict in verdicts:
        stacks[verdict.stack].append(verdict)
    result = []
    for stack in stacks.values():
        before = [had[verdict.photo] for verdict in stack if verdict.photo in had]
        result += apply_quota(stack, count_keepers(before)) if before else stack
    return result


def count_keepers(verdicts: Sequence[Verdict]) -> int:
    return sum(verdict.bucket is Bucket.KEEP for verdict in verdicts)


def stored_quota(judging: Judging, shoot: str) -> int | None:
    """What is left for these photos of the quotas that their shoots were given."""
    store = judging.session.store
    shoots = {shoot, *(entry.shoot for entry in judging.previous.values())}
    quotas = {id: keep for id in shoots if (keep := read_shoot(store, id).keep) is not None}
    if not quotas:
        return None
    return sum(max(0, keep - keepers_elsewhere(judging, id)) for id, keep in quotas.items())


def keepers_elsewhere(judging: Judging, shoot: str) -> int:
    return len(judging.session.store.photos.keepers(shoot) - judging.captures.keys())


def entries_for(judging: Judging, verdicts: Sequence[Verdict], shoot: str) -> list[Photo]:
    entries = []
    for verdict in verdicts:
        capture = judging.captures[verdict.photo]
        old = judging.previous.get(capture.id)
        entries.append(Photo(capture, shoot, verdict, old.memo if old else {}))
    return sorted(entries, key=lambda entry: entry.capture.path)


def changed(judging: Judging, entries: Sequence[Photo]) -> list[Photo]:
    return [entry for entry in entries if entry != judging.previous.get(entry.id)]


def publish(judging: Judging, entries: Sequence[Photo]) -> None:
    """Call it within a transaction."""
    store, new = judging.session.store, changed(judging, entries)
    store.photos.put(new)
    store.files.assign({path: entry.id for entry in new for path in entry.capture.files})


def is_stale(judging: Judging) -> bool:
    """Whether someone else has changed these photos' verdicts or notes since judging began."""
    store = judging.session.store
    if read_notes(store, judging.captures) != judging.notes:
        return True
    before = judging.previous
    changes = store.photos.changes(judging.captures).items()
    touched = store.photos.get(id for id, change in changes if id not in before or before[id].change != change)
    return any(id not in before or before[id].verdict != entry.verdict for id, entry in touched.items())
