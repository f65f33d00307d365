"""Decode only the top of a JPEG, by declaring it less tall than it is."""

from io import BufferedReader

import numpy as np
import simplejpeg

from bridge.photos.containers.embedded import Embedded
from bridge.photos.containers.jpeg_segments import END_OF_IMAGE
from bridge.photos.decode.jpeg import plain_header

_ROW_STEP = 16  # the tallest of the usual blocks
_SPARE = 1.3  # times the rows' share of the file; too much costs a little, and too little a second try


def top_rows(file: BufferedReader, jpeg: Embedded, rows: int, factor: int = 1, grey: bool = False) -> np.ndarray | None:
    """The first `rows` or a few more, `factor` times smaller. None for a JPEG that only decodes whole."""
    header = jpeg.header
    if header.progressive or header.channels == 4:
        return None
    rows = min(header.height, -(-max(rows, 1) // _ROW_STEP) * _ROW_STEP)
    head, start = plain_header(file, header, rows), header.segments[-1].end
    length = jpeg.offset + jpeg.length - start
    pixels = np.zeros((-(-rows // factor), -(-header.width // factor), 1 if grey else 3), np.uint8)
    colours, size = "GRAY" if grey else "RGB", {"min_height": len(pixels), "min_width": pixels.shape[1]}
    for spare in (_SPARE, 3 * _SPARE, header.height / rows):
        # Read into place, since joining pieces of ten megabytes costs a fifth of the decoding.
        data = np.empty(len(head) + min(length, round(spare * length * rows / header.height)) + 2, np.uint8).data
        file.seek(start)
        end = len(head) + file.readinto(data[len(head) : -2])
        data[: len(head)], data[end : end + 2] = head, END_OF_IMAGE
        try:
            simplejpeg.decode_jpeg(data[: end + 2], colours, fastupsample=True, buffer=pixels, **size)
        except ValueError as error:
            # libjpeg objects to the data that is left over only after it has filled in every row.
            if "extraneous" not in str(error):
                continue
        return pixels[..., 0] if grey else pixels
    return None
