"""Which files of some cards belong together, and the name that each group should get.

Metadata is read only where a name is in doubt, so that plain copying starts at once.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from bridge.library import Session
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.photos.metadata.record import Metadata
from bridge.photos.names import folded
from bridge.photos.scan import PhotoFile, present
from bridge.pipeline.scan import read_records
from bridge.transfer.blocks import head_of
from bridge.transfer.cards import Card
from bridge.transfer.copying import Group, SourceFile
from bridge.transfer.disk import Disk, split_name
from bridge.transfer.template import Template

_SAME_INSTANT = 0.0095  # seconds; a RAW and its JPEG may give their time to a different number of places


def plan(session: Session, cards: Sequence[Card], disks: Sequence[Disk], template: Template | None) -> list[Group]:
    disk = disks[0]
    groups = [Group(files, split_name(files[0].path.name)[0]) for card in cards for files in card.by_name()]
    earlier = {one: path for group in groups for one in group.leading() if (path := _likely_copy(one, disk))}
    uses = Counter(folded(group.stem) for group in groups)
    doubtful = [
        source
        for group in groups
        if template or uses[folded(group.stem)] > 1 or not disk.is_free(group.stem)
        for source in group.sources
        if source.is_photo and (template or source not in earlier)
    ]
    records = _metadata(session, doubtful, disk, renamed=template is not None)
    groups = _joined(groups, records, disks, earlier)
    if template:
        _rename(groups, records, template, disk, earlier)
    namesakes: dict[str, dict[object, int]] = defaultdict(dict)
    for group in groups:  # by the order of the cards, so that one camera's files all get the same addition
        seen, lead = namesakes[folded(group.stem)], group.leading()[0]
        group.number = seen.setdefault(group if lead.is_photo else lead.size, len(seen) + 1)
    # What is new goes first: it matters most if the card is pulled again.
    return sorted(groups, key=lambda group: all(source in earlier for source in group.leading()))


def _likely_copy(source: SourceFile, disk: Disk) -> Path | None:
    if disk.has_size(source.size):
        with suppress(OSError), source.path.open("rb") as file:
            return min(disk.alike(source.size, head_of(file)), key=lambda at: at.name != source.path.name, default=None)
    return None


def _metadata(session: Session, sources: Sequence[SourceFile], disk: Disk, renamed: bool) -> dict[Path, Metadata]:
    """Of these files, and of the disk's photos that may be their other halves or their edited copies."""
    stems = {folded(source.path.stem) for source in sources}
    there = [
        path
        for path in (disk.files if sources else [])
        if path.suffix.lower() in PHOTO_SUFFIXES and (renamed or not stems.isdisjoint(_stems_before_numbering(path)))
    ]
    files = [PhotoFile(source.path, source.size, source.mtime_ns) for source in sources]
    return read_records(session, [*files, *present(there)])[0]


def _joined(
    groups: list[Group], records: dict[Path, Metadata], disks: Sequence[Disk], earlier: dict[SourceFile, Path]
) -> list[Group]:
    """A camera with two slots may put the RAW on one card and the JPEG on the other, which may have come first."""
    on_cards: dict[object, list[tuple[Group, Metadata]]] = defaultdict(list)
    on_disk: dict[object, list[Path]] = defaultdict(list)
    for path in filter(records.__contains__, disks[0].files):
        on_disk[_second(records[path])].append(path)
    for group in groups:
        known = [source for source in group.sources if source.path in records]
        for source in (one for one in known if one not in earlier):
            same_second = on_disk[_second(records[source.path])]
            source.edited = next((path for path in same_second if _is_edited(path, source, records)), None)
        if known and (record := records[known[0].path]).taken is not None:
            peers = on_cards[_second(record)]
            if first := next((one for one, its in peers if _agree(record, its) and _fit(one, group)), None):
                first.sources += group.sources
                group.sources = []
            else:
                peers.append((group, record))
    for second, peers in on_cards.items():
        for group, record in peers:
            if not any(source in earlier or source.edited for source in group.leading()):
                files = [path for path in on_disk[second] if _agree(record, records[path])]
                alone = sum(_agree(record, its) for _, its in peers) == 1
                if half := _other_half(group, files, alone):
                    _name_after(group, half, disks)
    return [group for group in groups if group.sources]


def _second(record: Metadata) -> object:
    return record.content if record.taken is None else (record.model.casefold(), record.taken // 1)


def _agree(one: Metadata, other: Metadata) -> bool:
    """Whether nothing tells apart two files of one model of camera and one second."""
    if one.subsecond and other.subsecond and abs((one.taken or 0) - (other.taken or 0)) > _SAME_INSTANT:
        return False
    return not one.serial or not other.serial or one.serial == other.serial


def _other_half(group: Group, files: Sequence[Path], alone: bool) -> Path | None:
    """Among files of its instant: that of its name or, when they were renamed, the only one."""
    endings, stem = {source.ending.lower() for source in group.sources}, folded(group.stem)
    whole = {path.with_suffix("") for path in files if path.suffix.lower() in endings}
    halves = [path for path in files if path.with_suffix("") not in whole]
    named = [path for path in halves if stem in _stems_before_numbering(path)]
    return next(iter(named), halves[0] if alone and len(halves) == 1 else None)


def _stems_before_numbering(path: Path) -> tuple[str, str]:
    return folded(path.stem), folded(path.stem.rpartition("-")[0])


def _name_after(group: Group, half: Path, disks: Sequence[Disk]) -> None:
    for disk in disks:
        with suppress(OSError):
            if (disk.root / half.relative_to(disks[0].root)).stat().st_size == half.stat().st_size:
                group.stems[disk] = disks[0].stem_of(half)


def _fit(one: Group, other: Group) -> bool:
    """Whether they have one name, and no card would have two files of one ending in the joined group."""
    files = [(source.card, source.ending.lower()) for source in (*one.sources, *other.sources)]
    return folded(one.stem) == folded(other.stem) and len(set(files)) == len(files)


def _is_edited(path: Path, source: SourceFile, records: dict[Path, Metadata]) -> bool:
    """Lightroom saves its ratings inside a JPEG or DNG. The picture is the same, and must not be copied again."""
    mine, theirs = records[source.path], records[path]
    if (mine.content, mine.taken, source.path.suffix.lower()) != (theirs.content, theirs.taken, path.suffix.lower()):
        return False
    return any(file.size > source.size and file.mtime_ns != source.mtime_ns for file in present([path]))


def _rename(
    groups: list[Group], records: dict[Path, Metadata], template: Template, disk: Disk, earlier: dict[SourceFile, Path]
) -> None:
    """Numbers follow the time of taking across all the cards, and go on from the highest that the folder has."""
    facts = {group: _facts(group, records) for group in groups}
    groups.sort(key=lambda group: (facts[group][0], folded(group.stem)))
    used = template.sequences(map(disk.stem_of, disk.files))
    there = {group: group.stems[disk] for group in groups if disk in group.stems}
    for group in groups:
        copies = (path for source in group.sources if (path := earlier.get(source) or source.edited))
        there.update((group, disk.stem_of(path)) for path in copies)
    ours = set(there.values())
    numbers = dict(zip(groups, count(1 + max((used[stem] for stem in used.keys() - ours), default=0))))
    if any(used.get(stem) != numbers[group] for group, stem in there.items()):  # it is not the same ingest, resumed
        new = (group for group in groups if group not in there)
        numbers = dict(zip(new, count(1 + max(used.values(), default=0))))
    for group in groups:
        group.stem = template.stem(group.stem, *facts[group], numbers[group]) if group in numbers else there[group]


def _facts(group: Group, records: dict[Path, Metadata]) -> tuple[datetime, str]:
    """Its time on the camera's clock, and the camera. A video goes by its file's time, which the camera set."""
    known = [records[source.path] for source in group.sources if source.path in records]
    camera = next((record.model for record in known if record.model), "")
    with suppress(StopIteration, OSError, OverflowError, ValueError):
        taken = next(record.taken for record in known if record.taken is not None)
        return datetime.fromtimestamp(taken, UTC).replace(tzinfo=None), camera
    return datetime.fromtimestamp(max(0, group.leading()[0].mtime_ns) / 1e9), camera
