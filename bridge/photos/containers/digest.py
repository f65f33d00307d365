"""Fingerprints of a file's image data. Photos are stored under them, so they must never change."""

import bisect
import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import xxhash

from bridge.photos.containers.isobmff import Span
from bridge.photos.containers.previews import preview_data
from bridge.photos.metadata.tags import Tags

_WHOLE_BYTES = 4_000_000
_PIECE_BYTES = 1 << 18
_SAMPLE_BYTES = 8192
_SAMPLES = 64
_RAW_SAMPLES = 8  # sensor noise makes any sample unique


def image_digest(file: BinaryIO, spans: list[Span], tags: Tags, kind: str) -> str:
    total = sum(length for _, length in spans)
    digest = xxhash.xxh3_128(total.to_bytes(8))
    if kind in ("raw", "dng"):
        samples = b"".join(_samples(file, spans, _RAW_SAMPLES))
        digest.update(samples)
        # Blank sensor data tells no two captures apart, and the preview is what would be judged.
        if not samples.strip(samples[:1]):
            digest.update(next(preview_data(tags.image), b"")[-_WHOLE_BYTES:])
    elif total > _WHOLE_BYTES:
        # In compressed data, a change anywhere also moves everything after it.
        for sample in _samples(file, spans, _SAMPLES):
            digest.update(sample)
    else:
        _add_all(digest, file, spans)
    return digest.hexdigest()


def whole_digest(file: BinaryIO, spans: list[Span], kind: str) -> str:
    """For a TIFF that `image_digest` only samples: there a retouch may move nothing, and fall between the samples."""
    if kind != "tiff" or sum(length for _, length in spans) <= _WHOLE_BYTES:
        return ""
    digest = xxhash.xxh3_128()
    _add_all(digest, file, spans)
    return digest.hexdigest()


def _add_all(digest: xxhash.xxh3_128, file: BinaryIO, spans: list[Span]) -> None:
    for offset, length in spans:
        file.seek(offset)
        for done in range(0, length, _PIECE_BYTES):
            digest.update(file.read(min(_PIECE_BYTES, length - done)))


def _samples(file: BinaryIO, spans: list[Span], count: int) -> Iterator[bytes]:
    """Evenly spaced pieces of the spans, from the first byte to the last."""
    ends = list(itertools.accumulate(length for _, length in spans))
    pieces = []
    for step in range(count):
        position = max(0, ends[-1] - _SAMPLE_BYTES) * step // (count - 1)
        index = bisect.bisect_right(ends, position)
        offset, length = spans[index]
        left = ends[index] - position
        pieces.append((offset + length - left, min(left, _SAMPLE_BYTES)))
    if sys.platform == "linux":  # asked for together, they cost a busy disk one wait
        with suppress(OSError):
            for offset, length in pieces:
                os.posix_fadvise(file.fileno(), offset, length, os.POSIX_FADV_WILLNEED)
    for offset, length in pieces:
        file.seek(offset)
        yield file.read(length)
