"""A crop as a new JPEG at full size. The original is only read."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from bridge.capture.crops import Crop
from bridge.photos.frame import Frame
from bridge.photos.metadata.tags import Tags, opened

_KEPT = {
    None: ("Image", ("Make", "Model", "Artist", "Copyright", "ImageDescription")),
    IFD.Exif: ("Photo", ("DateTimeOriginal", "SubSecTimeOriginal", "OffsetTimeOriginal", "LensModel")),
}
_SRGB = 1
_TAGS = {tag.name.lower(): tag for tag in Base}


def export_name(original: Path, crop: Crop) -> str:
    """With "export" in it, so that beside its original it counts as made from it, and not as a rival."""
    stem = "".join(filter(str.isprintable, original.stem))  # it goes into a header
    return f"{stem}-export-{crop.name}.jpg"


def export(frame: Frame, original: Path, crop: Crop) -> bytes:
    """Upright and in sRGB, with the original's credit, camera and time, but not its place."""
    left, top, right, bottom = np.rint(np.array(crop.box) * ((frame.width, frame.height) * 2)).astype(int)
    picture = Image.fromarray(frame.resized(frame.width, frame.height)[top:bottom, left:right])
    exif = Image.Exif()
    with opened(original, whole=False) as image:
        tags = Tags(image)
        for directory, (group, names) in _KEPT.items():
            texts = {_TAGS[name.lower()]: tags.text(f"Exif.{group}.{name}") for name in names}
            # Pillow stores bytes as text only in the first directory, where they keep a name's accents.
            values = {tag: text if directory else text.encode() for tag, text in texts.items()}
            (exif.get_ifd(directory) if directory else exif).update({tag: text for tag, text in values.items() if text})
    exif.get_ifd(IFD.Exif).update({Base.ExifVersion: b"0232", Base.ColorSpace: _SRGB})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=95, subsampling=0, exif=exif, icc_profile=profile)
    return data.getvalue()
