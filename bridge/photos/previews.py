"""The pictures that a camera embeds in a RAW."""

from collections.abc import Iterator

import exiv2

MIN_EDGE = 640


def preview_data(image: exiv2.Image) -> Iterator[bytes]:
    """Each preview that claims to be large enough to judge, largest first, as a JPEG or TIFF file."""
    manager = exiv2.PreviewManager(image)
    for listed in reversed(manager.getPreviewProperties()):
        if max(listed.width_, listed.height_) >= MIN_EDGE:
            yield bytes(manager.getPreviewImage(listed).data())
