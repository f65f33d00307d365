"""A few places of a photo with more pixels than its first decoding had."""

from pathlib import Path

import numpy as np

from bridge.photos.containers.embedded import embedded_jpegs
from bridge.photos.decode import decode
from bridge.photos.decode.jpeg import reduction
from bridge.photos.decode.partial import top_rows
from bridge.photos.decode.raw import preview_orientation
from bridge.photos.frame import Frame, lowest_row
from bridge.photos.metadata.tags import Tags, opened


def close_up(path: Path, corners: np.ndarray, edge: int, grey: bool = False) -> Frame:
    """A frame with at least this long edge, if the file has it, for `Frame.patch` alone.

    `corners` are those of the places wanted, as fractions of the upright picture; elsewhere it may be blank. It is
    in the file's own colours, and with `grey` it may have one channel.
    """
    with opened(path, whole=False) as image, path.open("rb") as file:
        tags = Tags(image)
        for jpeg in embedded_jpegs(file)[-1:]:
            width, height, *_ = jpeg.header
            orientation = preview_orientation(height, width, tags) if jpeg.offset else tags.orientation()
            rows = round(lowest_row(corners.reshape(-1, 2), orientation) * height)
            factor = reduction(width, height, edge)
            if (pixels := top_rows(file, jpeg, rows, factor, grey)) is not None:
                return Frame(pixels, orientation, rows=-(-height // factor))
    return decode(path, edge)
