"""Rules 3 and 4: the marks that one sidecar is to show, and those that stay there after undo."""

from collections.abc import Sequence

from bridge.sidecars.marks import COLOURS, FIELDS, REJECT, Mark, Marks, field_for
from bridge.sidecars.ownership.choices import Baseline, Choices, Origin, in_force
from bridge.sidecars.sources import Source
from bridge.sidecars.xmp.dialects import DARKTABLE


def show(places: Sequence[Source], target: Source, own: Choices, ours: Marks | None) -> None:
    """Changes the target's document and baselines. Without `ours`, our marks stay as they are."""
    for field, value in _spoken(_theirs(places, target, own).over(ours or Marks()), target.dialect).items():
        if value is not None or ours is not None or field in own:
            _put(target, field, value, own)


def kept_by_undo(places: Sequence[Source], target: Source, own: Choices) -> dict[str, Mark]:
    """The marks of our writing that are the photographer's, and that taking away would lose or leave outdated."""
    kept = {}
    for field, value in _spoken(_theirs(places, target, own), target.dialect).items():
        baseline = target.baselines.get(field)
        if value is None or baseline is None:
            continue
        if in_force(own, field, baseline) and not value == REJECT == target.mark(field):  # it can cover their stars
            continue
        names = ("flag", "stars") if field == "flag" or value == REJECT else (field,)
        held = any(in_force(own, name, place.baselines.get(name)) for place in places if place.kind for name in names)
        was_told = names[0] in own and own[names[0]].origin in (Origin.DECIDED, Origin.REPORTED)
        if baseline.own or was_told or not held:
            kept[field] = value
    return kept


def _theirs(places: Sequence[Source], target: Source, own: Choices) -> Marks:
    """Where a RAW and its JPEG disagree, neither's sidecar hides its own file's marks."""
    near = [target, *(place for place in places if place.files[0] == target.files[0])]
    marks: dict = {field: choice.value for field, choice in own.items() if choice.origin is not Origin.UNPROVEN}
    for field in FIELDS:
        asked = [target] if field in own and own[field].origin is Origin.REPORTED else near
        given = (in_force(own, field, place.baselines.get(field)) for place in asked)
        if choice := next((one for one in given if one and one.origin is not Origin.UNPROVEN), None):
            marks[field_for(choice.value, field)] = choice.value
    return Marks(**marks)


def _spoken(marks: Marks, dialect: str) -> dict[str, Mark | None]:
    """The marks that a dialect can hold. darktable has no pick and no custom label, and rejects by the rating."""
    if dialect != DARKTABLE:
        return vars(marks)
    label = marks.label if marks.label is None or marks.label in COLOURS else ""
    return {"stars": REJECT if marks.flag == REJECT else marks.stars, "label": label}


def _put(target: Source, field: str, value: Mark | None, own: Choices) -> None:
    assert target.document
    spelling, baseline = target.spellings[field], target.baselines.get(field)
    given, replaced = (baseline.own, baseline.replaced) if baseline else (None, None)
    stays = in_force(own, field, baseline)
    if stays and field == "stars" and value == REJECT != stays.value and "flag" in own and own["flag"].made > stays.at:
        stays = None  # a later reject takes the place of darktable's stars
    if stays or (value is None and given is None):  # it is to be as they left it
        if replaced is None:
            return
        values, replaced = replaced, None
    else:
        values = spelling.blank if value is None else spelling.encode(value)
        replaced = replaced or target.values(field)
        if given and given.origin not in (Origin.FOUND, Origin.UNPROVEN) and field in own and own[field].value is None:
            given, replaced = None, spelling.blank  # they took it back, so undo must not bring it again
    spelling.put(target.document, values)
    if given or replaced or any(values):
        target.baselines[field] = Baseline(spelling.checksum(values), given, replaced)
    else:
        del target.baselines[field]
