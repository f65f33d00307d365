"""One photo in the forms that submodels ask for. Each is made once, and only if it is asked for."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import simplejpeg

from bridge.photos.frame import Frame

THUMBNAIL_EDGE, THUMBNAIL_QUALITY = 480, 88


class Views:
    def __init__(self, path: str, saved: bytes | None) -> None:
        self.file, self.jpeg = Path(path), saved

    @cached_property
    def picture(self) -> Frame:
        from bridge.photos.decode import decode

        frame = decode(self.file)
        pixels = np.ascontiguousarray(frame.fitted(THUMBNAIL_EDGE))
        self.jpeg = simplejpeg.encode_jpeg(pixels, THUMBNAIL_QUALITY, colorsubsampling="420")
        return frame

    @cached_property
    def thumbnail(self) -> Frame:
        """Always through the JPEG, so that a result is the same whether or not one was saved."""
        with suppress(ValueError):
            return Frame(simplejpeg.decode_jpeg(self.jpeg or b""))
        _ = self.picture
        return Frame(simplejpeg.decode_jpeg(self.jpeg))
