"""Whose a mark is. Each file is compared with how we left it, and any difference is the photographer's newest choice.

A mark that may only repeat one of ours is theirs too; the doubt keeps it out of the training data and nothing more.
"""

import time
from collections import defaultdict
from dataclasses import replace

from bridge.sidecars.marks import FIELDS, REJECT, Mark, Marks, State
from bridge.sidecars.ownership import darktable, darktable_library
from bridge.sidecars.ownership.choices import Baseline, Baselines, Choice, History, Origin, merged
from bridge.sidecars.ownership.journal import VERSION, Journal
from bridge.sidecars.ownership.sources import Source, Sources
from bridge.sidecars.xmp import dialects, format1
from bridge.sidecars.xmp.packet import Value, first

_OTHER = "other programs"


class Comparison:
    """One look at a photo's files. It brings each source's baselines up to date, and gives the capture's history."""

    def __init__(self, sources: Sources, journal: Journal) -> None:
        self._sources, self._journal = sources, journal
        recorded = [source for source in sources.all if source.record]
        histories = [journal.history, *(source.record.history for source in recorded if source.record)]
        self._before = merged(filter(None, histories))
        self.is_first = (journal.history is None or journal.version < VERSION) and all(s.claims for s in recorded)
        self.now = max(time.time_ns() // 10**6, self._before.latest + 1)
        self.earlier = {field: list(values) for field, values in journal.earlier.items()}
        for source in sources.all:
            for field, value in format1.verdict_marks(source.claims):
                self.note_ours(field, value)
        self._culled = bool(self.earlier) or any(map(_shows_our_marks, recorded))
        self.is_untouched = bool(journal.key) and all(journal.stamps.get(p, 0) == s for p, s in sources.stamps.items())
        self.is_untouched &= all(source.record for source in sources.all if source.wanted)
        if self.is_untouched and not _holds_choices(self._before):  # then there is nothing to compare
            self.places, self.history = recorded, self._before
            for source in recorded:
                source.baselines = source.record.marks  # type: ignore[union-attr]
            return
        self.places = [*sources.all, *filter(None, map(self._other_programs, sources.all))]
        unwritten = self._compare_all()
        looked = self._before.looked if self.is_first or unwritten == self._before.unwritten else self.now
        self.history = History(self._latest_choices(), unwritten, looked)

    def note_ours(self, field: str, value: Mark | None) -> None:
        if value is not None and value not in self.earlier.setdefault(field, []):
            self.earlier[field].append(value)

    def state(self, history: History) -> State:
        present = (source.document for source in self._sources.all if source.document and source.kind)
        chosen = {field: choice for field, choice in history.own.items() if choice.value is not None}
        return State(
            marks=history.marks,
            corrected=any(choice.origin is not Origin.FOUND and not choice.doubtful for choice in chosen.values()),
            edited=self._journal.state.edited if self.is_untouched else any(map(dialects.edited, present)),
            culled=self._journal.state.culled or any(map(_shows_our_marks, self._sources.all)),
            decided="stars" in chosen and chosen["stars"].origin is Origin.DECIDED,
            doubtful=tuple(field for field in FIELDS if field in chosen and chosen[field].doubtful),
        )

    def _other_programs(self, source: Source) -> Source | None:
        """The same packet, read for the marks that other programs keep in properties of their own."""
        document, spellings = source.document, dialects.OTHER_PROGRAMS
        if document is None or not any(any(spelling.get(document)) for spelling in spellings.values()):
            return None
        unwritten = replace(source, kind=_OTHER, dialect=_OTHER, spellings=spellings, wanted=False, baselines={})
        return replace(unwritten, record=None, inherited=None, claims={})

    def _compare_all(self) -> dict[str, list[Baselines]]:
        """Gives the baselines of the places that hold no record of ours."""
        by_kind = defaultdict(list)
        for source in self.places:
            if source.record:
                source.baselines = source.record.marks
                self._compare(source)
            else:
                by_kind[source.kind].append(source)
        unwritten = dict(self._before.unwritten)
        for kind, members in by_kind.items():
            _hand_out(unwritten.pop(kind, []), members)
            for source in members:
                self._compare(source)
                if source.baselines and not source.wanted and source.baselines not in unwritten.get(kind, ()):
                    unwritten.setdefault(kind, []).append(source.baselines)
        return unwritten

    def _compare(self, source: Source) -> None:
        if source.document is None and not source.baselines:
            return
        put_back = darktable.put_back(self._sources, source, self._journal)
        for field, spelling in source.spellings.items():
            values, baseline = source.values(field), source.baselines.get(field)
            if baseline is None and not any(values):
                continue
            checksum = spelling.checksum(values)
            if baseline is not None and baseline.checksum == checksum:
                continue
            if baseline and (put_back or darktable_library.is_repeated(source, self._journal, field, values)):
                source.baselines[field] = replace(baseline, checksum=checksum, replaced=baseline.replaced or values)
            else:
                source.baselines[field] = Baseline(checksum, self._choice(source, field, values, baseline))

    def _choice(self, source: Source, field: str, values: list[Value], baseline: Baseline | None) -> Choice | None:
        """What a mark that differs from its baseline says, if anything."""
        spelling, standing = source.spellings[field], self._before.own.get(field)
        value = _added_label(source, values, baseline) if field == "label" else spelling.decode(values)
        watched = source.path in self._journal.stamps and self._journal.version == VERSION
        if baseline is None and not self._is_opinion(source, field, value, watched):
            return None
        if baseline and baseline.replaced is None and not any(values):
            # Metadata that was stripped takes back only the mark that it held.
            held = self._before.own.get("flag") if baseline.own and baseline.own.value == REJECT else standing
            in_force = held and baseline.own and held.value == baseline.own.value
            if not (in_force and (watched or source.record)) and not (baseline.own and self.is_first):
                return None
        if self.is_first and baseline is None:
            at = 0
        elif watched or (source.record and not source.claims and source.record.history.own.get(field) == standing):
            at = self.now
        else:  # a copy of the file may be older than the last choice
            at = min(source.saved // 10**6, self.now)
        if standing and standing.value == value and standing.at >= 0:
            return replace(standing, at=at, restores=None)
        if value == REJECT and source.unproven:
            return Choice(Origin.UNPROVEN, 0, value)
        was = spelling.decode(baseline.replaced) if baseline and baseline.replaced else None
        doubtful = value in self.earlier.get(field, ()) or value == was
        changed = self._culled and (baseline is not None or watched or source.record is not None)
        return Choice(Origin.CHANGED if changed else Origin.FOUND, at, value, doubtful)

    def _is_opinion(self, source: Source, field: str, value: Mark, watched: bool) -> bool:
        """Of a mark where there was none, or in a file that is new to us."""
        assert source.document
        if field == "stars" and value == 0:  # cameras write it, and so do editors that save a photo without stars
            return watched and source.inside and self._culled and not dialects.saved_by_adobe(source.document)
        if field == "stars" and value == 1 and darktable.gave_its_default(self._sources, source):
            return False
        return bool(value) and not _is_inherited(self._sources, source, field)

    def _latest_choices(self) -> dict[str, Choice]:
        own = dict(self._before.own)
        for field in ("flag", "label", "stars"):
            given = [(s, b.own) for s in self.places if (b := s.baselines.get(field)) and b.own]
            given = [pair for pair in given if pair[1].origin is not Origin.UNPROVEN]
            if not given:
                continue
            source, choice = self._foremost(given)
            if field == "stars" and choice.value == REJECT:  # darktable and Bridge keep the reject flag in the rating
                _update(own, "flag", choice)
                if rated := [pair for pair in given if pair[1].value != REJECT]:
                    _update(own, field, self._foremost(rated)[1])
                continue
            _update(own, field, choice)
            if field == "stars" and "flag" in own and own["flag"].value == REJECT and source.mark("flag") != REJECT:
                _update(own, "flag", Choice(choice.origin, choice.at, 0, choice.doubtful))  # new stars lift a reject
        return {field: own[field] for field in FIELDS if field in own}

    def _foremost(self, given: list[tuple[Source, Choice]]) -> tuple[Source, Choice]:
        """The latest. Among equals a sidecar speaks for its file, and the file with the kindest mark for the photo."""

        def recency(pair: tuple[Source, Choice]) -> tuple[int, int]:
            return pair[1].at, pair[0].saved if pair[1].at > 0 else 0

        by_file = defaultdict(list)
        for pair in given:
            by_file[pair[0].files[0]].append(pair)
        spoken = (max(pairs, key=recency) for pairs in by_file.values())
        return max(spoken, key=lambda pair: (recency(pair), value if isinstance(value := pair[1].value, int) else 0))


def _update(own: dict[str, Choice], field: str, choice: Choice) -> None:
    if field not in own or choice.at > own[field].at:
        own[field] = choice


def _holds_choices(history: History) -> bool:
    """Whether a file that we only read has a mark of theirs."""
    return any(baseline.own for places in history.unwritten.values() for place in places for baseline in place.values())


def _shows_our_marks(source: Source) -> bool:
    """Copies of the photographer's marks do not count."""
    record = source.record
    return bool(record and any(b.replaced and field not in record.history.own for field, b in record.marks.items()))


def _hand_out(known: list[Baselines], members: list[Source]) -> None:
    """Gives each place the baselines that fit it. The rest go to the places that have changed."""
    changed, spare = [], list(known)
    for source in members:
        fitting = next(filter(source.has_marks, known), None)
        if fitting is None:
            changed.append(source)
        else:
            source.baselines = dict(fitting)
            spare = [old for old in spare if old is not fitting]
    for source, old in zip(sorted(changed, key=lambda source: -source.saved), spare, strict=False):
        source.baselines = dict(old)


def _is_inherited(sources: Sources, source: Source, field: str) -> bool:
    """An export repeats the sidecar of its original, and with it our marks."""
    record = source.inherited
    baseline = record and record.marks.get(field)
    if not (record and baseline and baseline.replaced and source.document) or field in record.history.own:
        return False
    spelling = dialects.spellings(record.dialect, sources.settings.label_names)[field]
    return baseline.checksum == spelling.checksum(spelling.encode(source.mark(field)))


def _added_label(source: Source, values: list[Value], baseline: Baseline | None) -> Mark:
    """darktable's labels add up, and the one that the photographer added is the news."""
    spelling = source.spellings["label"]
    if baseline and source.dialect == dialects.DARKTABLE:
        named = [spelling.decode([None, *values[1:]])] if first(values[1]) else []
        for label in [*dialects.numbered_colours(values[0]), *named]:
            was_there = baseline.own and baseline.own.value == label
            if not was_there and spelling.checksum(spelling.encode(label)) != baseline.checksum:
                return label
    return spelling.decode(values)


def told(own: dict[str, Choice], marks: Marks, origin: Origin, at: int, doubtful: bool = False) -> dict[str, Choice]:
    """The choices, after the photographer gave these marks on the page or in a catalog."""
    new = {}
    for field, value in vars(marks).items():
        old = own.get(field)
        if value is None:
            continue
        if origin is Origin.DECIDED:
            beneath = old.beneath if old and old.origin is origin else old
            new[field] = Choice(origin, at, value, beneath=beneath)
        elif old and old.value == value and old.doubtful == doubtful:
            new[field] = replace(old, at=at, restores=None)
        else:
            new[field] = Choice(origin, at, value, doubtful)
    return own | new


def restored(own: dict[str, Choice], wanted: dict[str, Choice | None], at: int) -> dict[str, Choice]:
    """The choices, with earlier ones in force again. None, for a field, asks for our verdict."""
    back = {
        field: replace(old, at=at, restores=old.made) if old else Choice(Origin.DECIDED, at)
        for field, old in wanted.items()
        if field in own and own[field] != old
    }
    return own | back


def withdrawn(own: dict[str, Choice], at: int) -> dict[str, Choice]:
    """Takes back the page's decisions. Where there are none, it takes back the marks given elsewhere."""
    chosen = {field: choice for field, choice in own.items() if choice.value is not None}
    decided = {field: choice.beneath for field, choice in chosen.items() if choice.origin is Origin.DECIDED}
    return restored(own, decided or dict.fromkeys(chosen), at)
