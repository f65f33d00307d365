"""The JPEGs that the page shows: upright, in sRGB, and without metadata."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from bridge.culling.verdict import Face
from bridge.errors import PhotoError
from bridge.photos.decode import decode
from bridge.photos.formats import RAW_SUFFIXES
from bridge.photos.frame import Frame
from bridge.store.photos import Capture

EVERY_PIXEL = 65_000  # the longest edge that a JPEG can have
# For each size: the long edge that decoding must leave, the most that is sent, and the JPEG quality.
SIZES = {"thumbnail": (400, 480, 82), "preview": (1800, 2560, 88), "full": (EVERY_PIXEL, EVERY_PIXEL, 93)}
FACE_SIDE = 256
_AROUND_FACE = 1.25  # times the face's box
_LARGEST_FOR_FACES = 3600


def picture(capture: Capture, size: str) -> bytes:
    least, most, quality = SIZES[size]
    # A RAW holds a small preview, which decodes in a fraction of the time of the camera's JPEG.
    return _jpeg(decoded(capture, least, raw_first=size == "thumbnail").fitted(most), quality)


def close_ups(capture: Capture, faces: Sequence[Face]) -> bytes:
    """The faces in a row of squares, each level and the same size, so that one person lines up across a stack."""
    smallest = min(max(right - left, bottom - top) for left, top, right, bottom in (face.box for face in faces))
    frame = decoded(capture, min(_LARGEST_FOR_FACES, round(FACE_SIDE * 1.5 / max(smallest, 0.01))))
    squares = []
    for face in faces:
        left, top, right, bottom = np.array(face.box) * (frame.width, frame.height, frame.width, frame.height)
        side, roll = max(right - left, bottom - top, 1) * _AROUND_FACE, math.radians(face.pose[2])
        squares.append(frame.patch((left + right) / 2, (top + bottom) / 2, side, FACE_SIDE, roll, cv2.BORDER_CONSTANT))
    return _jpeg(np.hstack(squares), 90)


def decoded(capture: Capture, edge: int, raw_first: bool = False) -> Frame:
    """From the file that was analysed or, if that has gone, another of the same photo."""

    def turn(source: list[str]) -> tuple[bool, bool]:
        path, digest = source
        return not (raw_first and Path(path).suffix.lower() in RAW_SUFFIXES), digest != capture.digest

    causes = []
    for path, _ in sorted(capture.sources, key=turn):
        try:
            return decode(Path(path), edge)
        except PhotoError as error:
            causes.append(error)
    if not any(Path(path).exists() for path, _ in capture.sources):
        raise PhotoError("its file is no longer where it was culled")
    raise causes[0]


def _jpeg(pixels: np.ndarray, quality: int) -> bytes:
    return simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), quality, colorsubsampling="420", fastdct=True)
