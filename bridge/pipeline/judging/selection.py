"""From verdicts on merit to those that stand: the quota, the highlights, and the photographer's own say."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from bridge.culling.choosing import quota
from bridge.culling.people.best import best_of_each
from bridge.culling.verdict import Bucket, Tier, Verdict
from bridge.pipeline.judging.stacks import Judging, last_gallery
from bridge.sidecars.ownership.buckets import bucket_meant
from bridge.sidecars.reading import Reader
from bridge.store.notes import Notes, read_notes
from bridge.store.photos import Capture, Photo


class Selection:
    """With `recull`, photos that were reviewed, edited or exported do not keep the verdict that they had."""

    def __init__(self, judging: Judging, reader: Reader, recull: bool) -> None:
        self._judging, self._reader, self._recull = judging, reader, recull
        self._says: dict[str, tuple[Bucket | None, bool]] = {}

    def for_shoot(self, verdicts: list[Verdict], keep: int | None, each: int | None) -> list[Verdict]:
        """The keepers are the start of the gallery's order, and the highlights are the start of the keepers."""
        order = self._judging.gallery_order(verdicts)
        if each is not None:
            best = {id for ids in best_of_each(verdicts, each).values() for id in ids}
            verdicts = quota.apply_quota(
                verdicts, best | {id for id, notes in self._judging.notes.items() if notes.leader}
            )
        elif keep is not None:
            verdicts = self._limited(verdicts, order, keep)
        return list(map(self._standing, quota.with_highlights(verdicts, order)))

    def for_stacks(self, verdicts: Sequence[Verdict], has_quota: bool, exact: bool) -> list[Verdict]:
        """Each stack has the highlights that its frames had and, under a quota, as many keepers.

        `exact` also gives verdicts for other photos of the shoot, where that keeps the number of keepers as it was.
        """
        stacks, result, surplus = defaultdict(list), list[Verdict](), 0
        for verdict in verdicts:
            stacks[verdict.stack].append(verdict)
        for stack in stacks.values():
            before = [old for verdict in stack if (old := self._had(verdict.photo))]
            ranked = sorted(stack, key=lambda one: (one.bucket is not Bucket.KEEP, one.spare, one.rank))
            order = [verdict.photo for verdict in ranked if verdict.bucket is not Bucket.REJECT]
            if has_quota and before:
                had = self._shown(before)
                stack = self._limited(stack, order, min(had, self._shown(stack)) if exact else had)
                surplus += self._shown(stack) - had
            highlights = sum(verdict.tier is Tier.OUTSTANDING for verdict in before)
            result += map(self._standing, quota.with_highlights(stack, order, highlights))
        return self._balanced(result, surplus) if exact and surplus else result

    def claim(self, verdicts: Sequence[Verdict]) -> quota.Claim:
        fixed, by_id = self._fixed(verdicts), {verdict.photo: verdict for verdict in verdicts}
        free = [by_id[id] for id in self._judging.gallery_order(verdicts) if id not in fixed]
        keepers = sum(verdict.bucket is Bucket.KEEP for verdict in free)
        return quota.Claim(sum(fixed.values()), keepers, len(free) - keepers, free[0].score if free else 0)

    def _limited(self, verdicts: Sequence[Verdict], order: Sequence[str], count: int) -> list[Verdict]:
        fixed = self._fixed(verdicts)
        kept = set([id for id in order if id not in fixed][: max(0, count - sum(fixed.values()))])
        # Under the photographer's own marks, our verdict is the one that we would have given without them,
        # except that their keepers stay ours as long as there is room for them all.
        kept |= fixed.keys() & set(order[:count])
        room, notes = sum(fixed.values()) <= count, self._judging.notes
        ours = (one.photo for one in verdicts if one.bucket is Bucket.KEEP)
        kept.update(id for id in ours if notes[id].leader or (room and fixed.get(id)))
        return quota.apply_quota(verdicts, kept)

    def _balanced(self, verdicts: list[Verdict], surplus: int) -> list[Verdict]:
        """Let the last keepers of the gallery go, or the next photos in."""
        session, shoot = self._judging.session, self._judging.shoot
        photos = {photo.id: photo for photo in session.store.photos.in_shoot(shoot)}
        notes = read_notes(session.store, photos) | self._judging.notes
        ours = {verdict.photo: verdict for verdict in verdicts}
        place = {id: place for place, id in enumerate(last_gallery(session, shoot)[0])}
        everyone = {id: photo.verdict for id, photo in photos.items() if photo.verdict} | ours
        leaving = surplus > 0

        def turn(verdict: Verdict) -> tuple[bool, bool, int, float]:
            return verdict.spare, verdict.rank > 1, place.get(verdict.photo, len(place)), -verdict.score

        def is_free(id: str) -> bool:
            own, settled = self._read(photos[id].capture, photos[id], notes[id])
            return not (own or notes[id].leader or (settled and id not in ours))

        side = (one for one in everyone.values() if one.bucket is (Bucket.KEEP if leaving else Bucket.MAYBE))
        free = (verdict for verdict in sorted(side, key=turn, reverse=leaving) if is_free(verdict.photo))
        moved = quota.apply_quota(islice(free, abs(surplus)), () if leaving else everyone)
        return list((ours | {verdict.photo: verdict for verdict in moved}).values())

    def _fixed(self, verdicts: Sequence[Verdict]) -> dict[str, bool]:
        """The photos that no quota moves, and whether each is a keeper."""
        judging = self._judging
        new = (judging.captures[one.photo] for one in verdicts if one.photo not in judging.previous)
        files = judging.session.store.files.at(path for capture in new for path in capture.files)
        self._reader.expect({known.path: known.record for known in files})  # or it would open each for its marks
        fixed = {}
        for id in (verdict.photo for verdict in verdicts):
            if own := self._say(id)[0]:
                fixed[id] = own is Bucket.KEEP
            elif held := self._held(id):
                fixed[id] = held.bucket is Bucket.KEEP
            elif self._judging.notes[id].leader:
                fixed[id] = True
        return fixed

    def _shown(self, verdicts: Sequence[Verdict]) -> int:
        """How many of them the photographer sees as keepers."""
        return sum(
            (self._say(one.photo)[0] or (self._held(one.photo) or one).bucket) is Bucket.KEEP for one in verdicts
        )

    def _standing(self, verdict: Verdict) -> Verdict:
        if self._had(verdict.photo) == verdict or (held := self._held(verdict.photo)) is None:
            return verdict
        facts = {name: getattr(verdict, name) for name in ("stack", "rank", "stack_size", "faces", "moments")}
        return replace(held, **facts)

    def _had(self, id: str) -> Verdict | None:
        return photo.verdict if (photo := self._judging.previous.get(id)) else None

    def _held(self, id: str) -> Verdict | None:
        return had if not self._recull and (had := self._had(id)) and self._say(id)[1] else None

    def _say(self, id: str) -> tuple[Bucket | None, bool]:
        judging = self._judging
        if id not in self._says:
            self._says[id] = self._read(judging.captures[id], judging.previous.get(id), judging.notes[id])
        return self._says[id]

    def _read(self, capture: Capture, photo: Photo | None, notes: Notes) -> tuple[Bucket | None, bool]:
        """The bucket that the photographer's own marks mean, and whether the photo was reviewed, edited or exported."""
        state = self._reader.state(capture.files, photo.stored_journal if photo else None)
        own = bucket_meant(state.marks, self._judging.session.settings.sidecars)
        return own, capture.exported or notes.reviewed or state.settled
