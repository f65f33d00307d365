"""Rule 2: each place is compared with how we left it, and any difference is the photographer's newest choice."""

import time
from collections import defaultdict
from dataclasses import replace

from bridge.sidecars.marks import FIELDS, REJECT, Mark, Marks, PluginReport, State, field_for
from bridge.sidecars.ownership import copies, darktable, darktable_library
from bridge.sidecars.ownership.choices import Baseline, Baselines, Choice, Choices, History, Origin, in_force, merged
from bridge.sidecars.ownership.journal import VERSION, Journal
from bridge.sidecars.sources import Source, Sources
from bridge.sidecars.xmp import dialects, format1

Given = tuple[Source, Choice]


class Comparison:
    """One look at a photo's files. It brings each place's baselines up to date, and gives the capture's history."""

    def __init__(self, sources: Sources, journal: Journal) -> None:
        self._sources, self._journal = sources, journal
        recorded = [source for source in sources.all if source.record]
        self._before = merged(filter(None, [journal.history, *(s.record.history for s in recorded if s.record)]))
        self.is_first = (journal.history is None or journal.version < VERSION) and all(s.claims for s in recorded)
        self.now = max(time.time_ns() // 10**6, self._before.latest + 1)
        self.earlier = {field: list(values) for field, values in journal.earlier.items()}
        for field, value in (mark for source in sources.all for mark in format1.verdict_marks(source.claims)):
            self.note_ours(field, value)
        self._culled = journal.state.culled or any(map(_shows_our_marks, recorded))
        self.places = [*sources.all, *filter(None, map(Source.of_other_programs, sources.all))]
        unwritten = self._compare_all()
        looked = self._before.looked if self.is_first or unwritten == self._before.unwritten else self.now
        self.history = History(self._latest_choices(), unwritten, looked)

    def note_ours(self, field: str, value: Mark) -> None:
        if value not in self.earlier.setdefault(field, []):
            self.earlier[field].append(value)

    def state(self, history: History) -> State:
        chosen = {field: choice for field, choice in history.own.items() if choice.value is not None}
        certain = {choice.origin for choice in chosen.values() if not choice.doubtful}
        return State(
            marks=history.marks,
            corrected=bool(certain - {Origin.FOUND, Origin.UNPROVEN}),
            edited=any(dialects.edited(one.document) for one in self._sources.all if one.document and one.kind),
            culled=self._culled,
            decided="stars" in chosen and chosen["stars"].origin is Origin.DECIDED,
            unproven=Origin.UNPROVEN in certain,
            critiqued=any(one.inside and one.claims and not one.wanted for one in self._sources.all),
            doubtful=tuple(field for field, choice in chosen.items() if choice.doubtful),
        )

    def not_overtaken(self, report: PluginReport) -> Marks:
        """The reported marks, without those for which the photographer has made a later choice."""
        marks = report.marks
        if report.before is None:
            return marks
        saved = (  # if the editor saved them in a sidecar too, we know when they were given
            own.at
            for place in self.places
            for field, baseline in place.baselines.items()
            if (own := baseline.own) and own.at > report.after
            if (field, own.value) in marks.given() or own.value == marks.flag == REJECT
        )
        given = max(report.after, min(report.before, max(saved, default=report.before)))
        later = [field for field, choice in self.history.own.items() if choice.at > given]
        lifted = ["flag"] if "stars" in later and marks.flag == REJECT else []  # new stars lift a reject
        return replace(marks, **dict.fromkeys(later + lifted))

    def _compare_all(self) -> dict[str, list[Baselines]]:
        """Gives the baselines of the places that hold no record of ours."""
        by_kind, unwritten = defaultdict(list), dict(self._before.unwritten)
        for source in self.places:
            if source.record:
                source.baselines = source.record.marks
                self._compare(source)
            else:
                by_kind[source.kind].append(source)
        for kind, members in by_kind.items():
            copies.hand_out(unwritten.pop(kind, []), members, self._journal.watched, self._sources.stamps)
            for source in members:
                self._compare(source)
            if held := copies.to_remember(members):
                unwritten[kind] = held
        return unwritten

    def _compare(self, source: Source) -> None:
        put_back = darktable.put_back(self._sources, source, self._journal)
        for field, spelling in source.spellings.items() if source.document or source.baselines else ():
            values, old = source.values(field), source.baselines.get(field)
            if (old is None and not any(values)) or (old and old.checksum == spelling.checksum(values)):
                continue
            if old and (put_back or darktable_library.is_repeated(source, self._journal, field, values)):
                own, replaced = (old.own, old.replaced) if old.replaced else (None, values)  # so we write over it
            else:
                own, replaced = self._choice(source, field, old), None
            source.baselines[field] = Baseline(spelling.checksum(values), own, replaced)

    def _choice(self, source: Source, field: str, old: Baseline | None) -> Choice | None:
        """What a mark that differs from its baseline says, if anything."""
        adds_up = old and field == "label" and source.dialect == dialects.DARKTABLE
        value = darktable.added_label(source, old) if old and adds_up else source.mark(field)
        if old and old.own and old.replaced is None and old.own.value == value:
            return old.own  # only its spelling is new
        watched = source.path in self._journal.watched
        followed, standing = watched or source.record is not None, self._before.own.get(field)
        if old is None and not self._is_opinion(source, field, watched):
            return None
        stripped = old and old.replaced is None and not any(source.values(field))
        if stripped and not (followed and in_force(self._before.own, field, old)):
            return None  # removing metadata takes back only the mark that it held
        if value == REJECT and source.unproven:
            return Choice(Origin.UNPROVEN, 0, value)
        if (self.is_first and old is None) or self._predates_report(source, field_for(value, field)):
            at = 0
        elif self._is_up_to_date(source, field, watched):
            at = self.now
        else:  # a copy of the file may be older than the last choice
            at = min(source.saved // 10**6, self.now)
        if standing and standing.value == value and standing.at >= 0 and standing.origin is not Origin.UNPROVEN:
            return replace(standing, at=at, restores=None)
        was = source.spellings[field].decode(old.replaced) if old and old.replaced else None
        origin = Origin.CHANGED if (self._culled or self.earlier) and (old or followed) else Origin.FOUND
        return Choice(origin, at, value, doubtful=value in (was, *self.earlier.get(field, ())))

    def _is_up_to_date(self, source: Source, field: str, watched: bool) -> bool:
        """Whether it was last seen, here or on another computer, after their latest choice. Then a change is later."""
        if not source.record or source.claims:
            return watched
        seen_here = [self._journal.history] if watched and self._journal.history else []
        return any(one.own.get(field) == self._before.own.get(field) for one in (source.record.history, *seen_here))

    def _predates_report(self, source: Source, field: str) -> bool:
        """Format 1 has no times, but a plugin's report went into every file that held no mark of theirs yet."""
        if not (source.claims and source.record and (told := self._before.own.get(field))):
            return False
        return told.origin is Origin.REPORTED and self.is_first and source.record.history.latest < told.at

    def _is_opinion(self, source: Source, field: str, watched: bool) -> bool:
        """Of a mark where there was none, or in a file that is new to us."""
        assert source.document
        value = source.mark(field)
        if field == "stars" and value == 0:  # cameras write it, and so do editors that save a photo without stars
            return watched and source.inside and bool(self.earlier) and not dialects.saved_by_adobe(source.document)
        if field == "stars" and value == 1 and darktable.gave_its_default(self._sources, source):
            return False
        return bool(value) and not _is_inherited(self._sources, source, field)

    def _latest_choices(self) -> Choices:
        own = dict(self._before.own)

        def update(field: str, choice: Choice) -> None:
            was_rated = choice.origin is Origin.UNPROVEN and "stars" in self._before.own
            if (field not in own or choice.at > own[field].at) and not was_rated:
                own[field] = choice

        for field in ("flag", "label", "stars"):
            given = [(place, old.own) for place in self.places if (old := place.baselines.get(field)) and old.own]
            if not given:
                continue
            source, choice = _foremost(given)
            if field == "stars" and choice.value == REJECT:  # darktable and Bridge keep the reject flag in the rating
                update("flag", choice)
                if rated := [pair for pair in given if pair[1].value != REJECT]:
                    update(field, _foremost(rated)[1])
                continue
            update(field, choice)
            is_new = field == "stars" and choice != self._before.own.get(field)
            if is_new and "flag" in own and own["flag"].value == REJECT != source.mark("flag"):
                update("flag", Choice(choice.origin, choice.at, 0, choice.doubtful))  # new stars lift a reject
        return {field: own[field] for field in FIELDS if field in own}


def _foremost(given: list[Given]) -> Given:
    """The latest. Among equals a sidecar speaks for its file, and the file with the kindest mark for the photo."""

    def recency(pair: Given) -> tuple[int, int]:
        return pair[1].at, pair[0].saved if pair[1].at > 0 else 0

    by_file = defaultdict(list)
    for pair in given:
        by_file[pair[0].files[0]].append(pair)
    spoken = (max(pairs, key=recency) for pairs in by_file.values())
    return max(spoken, key=lambda pair: (recency(pair), value if isinstance(value := pair[1].value, int) else 0))


def _shows_our_marks(source: Source) -> bool:
    """Copies of the photographer's marks do not count."""
    record = source.record
    return bool(record and any(b.replaced and field not in record.history.own for field, b in record.marks.items()))


def _is_inherited(sources: Sources, source: Source, field: str) -> bool:
    """An export repeats the sidecar of its original, and with it our marks."""
    record = source.inherited
    baseline = record and record.marks.get(field)
    if not (record and baseline and baseline.replaced) or field in record.history.own:
        return False
    spelling = dialects.spellings(record.dialect, sources.settings.label_names)[field]
    return baseline.checksum == spelling.checksum(spelling.encode(source.mark(field)))
