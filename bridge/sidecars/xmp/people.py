"""People's names: the Metadata Working Group's face regions, and IPTC's list of the people shown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lxml import etree

from bridge.sidecars.xmp.packet import Document, tag_of
from bridge.sidecars.xmp.record import NamedRegion, Record

REGIONS, SHOWN = "mwg-rs:Regions", "Iptc4xmpExt:PersonInImage"
_RESOURCE = {tag_of("rdf:parseType"): "Resource"}
_WINDOWS = "{http://ns.microsoft.com/photo/1.2/t/Region#}"


def _field(element: etree._Element, tag: str) -> str:
    """A structure's field may be an attribute or an element, directly or within an rdf:Description."""
    texts = (inner.text if inner.tag == tag else inner.get(tag) for inner in element.iter(etree.Element))
    return next(filter(None, texts), "").strip()


def _items(structure: etree._Element | None) -> list[etree._Element]:
    array = None if structure is None else next(structure.iter(tag_of("rdf:Bag"), tag_of("rdf:Seq")), None)
    return [] if array is None else list(array.iterchildren(etree.Element))


def _face(item: etree._Element) -> NamedRegion | None:
    name = _field(item, tag_of("mwg-rs:Name"))
    if not name or _field(item, tag_of("mwg-rs:Type")).lower() != "face":
        return None
    with suppress(ValueError):
        return NamedRegion(name, tuple(float(_field(item, tag_of(f"stArea:{part}"))) for part in "xywh"))
    return NamedRegion(name)


def named(document: Document) -> Iterator[NamedRegion]:
    """Those with a face first."""
    yield from filter(None, map(_face, _items(document.structure(REGIONS))))
    for item in _items(document.structure("MP:RegionInfo")):
        with suppress(ValueError):
            left, top, width, height = map(float, _field(item, _WINDOWS + "Rectangle").split(","))
            if name := _field(item, _WINDOWS + "PersonDisplayName"):
                yield NamedRegion(name, (left + width / 2, top + height / 2, width, height))
    yield from (NamedRegion(name.strip()) for name in document.items(SHOWN) if name.strip())


def _same_face(one: NamedRegion, other: NamedRegion) -> bool:
    if one.name.casefold() == other.name.casefold() or not other.area:
        return bool(other.area)
    return all(abs(one.area[axis] - other.area[axis]) < other.area[axis + 2] / 2 for axis in (0, 1))


def update(document: Document, record: Record, wanted: Sequence[NamedRegion], size: Sequence[int] = ()) -> None:
    """Makes `wanted` our names. Others' stay, and one that the photographer has taken off is not put back."""
    if not (wanted or record.regions or record.people):
        return
    names = list(dict.fromkeys(person.name for person in wanted))
    shown = [name for name in document.items(SHOWN) if name in names or name not in record.people]
    added = [name for name in names if name not in shown and name not in record.people]
    record.people = [name for name in record.people if name in names] + added
    document.set(SHOWN, shown + added or None, "rdf:Bag")

    others = [one for one in named(document) if one not in record.regions]
    new = [one for one in wanted if one.area and one not in record.regions]
    new = [one for one in new if not any(_same_face(one, other) for other in others)]
    regions = document.structure(REGIONS)
    stale = [item for item in _items(regions) if (face := _face(item)) in record.regions and face not in wanted]
    record.regions = [one for one in record.regions if one in wanted] + new
    if not (stale or new):
        return
    if regions is None or not list(regions.iter(tag_of("rdf:Bag"), tag_of("rdf:Seq"))):
        regions = _no_regions(size)
    array = next(regions.iter(tag_of("rdf:Bag"), tag_of("rdf:Seq")))
    for item in stale:
        array.remove(item)
    for person in new:
        item = etree.SubElement(array, tag_of("rdf:li"), _RESOURCE)
        etree.SubElement(item, tag_of("mwg-rs:Name")).text = person.name
        etree.SubElement(item, tag_of("mwg-rs:Type")).text = "Face"
        area = {tag_of(f"stArea:{part}"): str(value) for part, value in zip("xywh", person.area, strict=True)}
        etree.SubElement(item, tag_of("mwg-rs:Area"), area | {tag_of("stArea:unit"): "normalized"})
    document.set_structure(REGIONS, regions if len(array) else None)


def _no_regions(size: Sequence[int]) -> etree._Element:
    regions = etree.Element(tag_of(REGIONS), _RESOURCE)
    if size and all(size):
        dimensions = {"stDim:w": str(size[0]), "stDim:h": str(size[1]), "stDim:unit": "pixel"}
        etree.SubElement(regions, tag_of("mwg-rs:AppliedToDimensions"), {tag_of(k): v for k, v in dimensions.items()})
    etree.SubElement(etree.SubElement(regions, tag_of("mwg-rs:RegionList")), tag_of("rdf:Bag"))
    return regions
