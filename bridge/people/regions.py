"""People's names as the sidecars hold them: keywords, and face regions of the picture as it is stored."""

from collections.abc import Iterator, Sequence

from bridge.library import Failure, Session
from bridge.pipeline.write import annotate
from bridge.sidecars.reading import Reader
from bridge.sidecars.xmp.packet import xml_safe
from bridge.sidecars.xmp.record import NamedRegion
from bridge.store.photos import Capture

Box = Sequence[float]  # left, top, right, bottom, as fractions of the upright picture
Named = tuple[str, Box | None]


def write_names(session: Session, faces: Sequence[tuple[Capture, Sequence[Named]]]) -> list[Failure]:
    """Sets our names for each photo, as keywords and face regions. Others' names stay, and undo removes ours."""
    metadata = {known.path: known.record for known in session.store.files.at(capture.path for capture, _ in faces)}
    asked = {}
    for capture, named in faces:
        read = metadata[capture.path]
        people = [
            NamedRegion(xml_safe(name).strip(), _area(box, read.orientation) if box else ()) for name, box in named
        ]
        asked[capture.id] = {"people": [one for one in people if one.name], "size": (read.width, read.height)}
    return [failure for one in annotate(session, [capture for capture, _ in faces], asked) for failure in one.failures]


def read_names(session: Session, captures: Sequence[Capture]) -> Iterator[tuple[Capture, list[Named]]]:
    """The names in each photo or its sidecars, whoever wrote them."""
    reader = Reader(session.settings.sidecars)
    for capture in captures:
        metadata = {known.path: known.record for known in session.store.files.at(capture.files)}
        reader.expect(metadata)
        turn = metadata[capture.path].orientation if capture.path in metadata else 1
        yield capture, [(one.name, _box(one.area, turn) if one.area else None) for one in reader.people(capture.files)]


def _mirrored(x: float, y: float, orientation: int) -> tuple[float, float]:
    """An EXIF orientation swaps the stored picture's axes if it is 5 or more, and then mirrors them like this."""
    return 1 - x if orientation in (2, 3, 6, 7) else x, 1 - y if orientation in (3, 4, 7, 8) else y


def _area(box: Box, orientation: int) -> tuple[float, ...]:
    left, top, right, bottom = box
    x, y = _mirrored((left + right) / 2, (top + bottom) / 2, orientation)
    area = (y, x, bottom - top, right - left) if orientation >= 5 else (x, y, right - left, bottom - top)
    return tuple(round(float(value), 5) for value in area)


def _box(area: Sequence[float], orientation: int) -> Box:
    x, y, width, height = (area[index] for index in ((1, 0, 3, 2) if orientation >= 5 else range(4)))
    x, y = _mirrored(x, y, orientation)
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
