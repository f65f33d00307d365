"""The pictures that a camera embeds in a RAW."""

import math
from collections.abc import Iterator

import exiv2

MIN_EDGE = 640


def preview_data(image: exiv2.Image, enough: float = math.inf) -> Iterator[bytes]:
    """Each preview that claims to be large enough to judge, as a JPEG or TIFF file.

    First come those with a long edge of `enough`, smallest first, and then the others, largest first.
    """
    manager = exiv2.PreviewManager(image)
    listed = [(max(each.width_, each.height_), each) for each in manager.getPreviewProperties()]
    for edge, each in sorted(listed, key=lambda pair: (0, pair[0]) if pair[0] >= enough else (1, -pair[0])):
        if edge >= MIN_EDGE:
            yield bytes(manager.getPreviewImage(each).data())
