"""The file name endings that we read, and how large a picture may be."""

from bridge.errors import PhotoError

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".erf", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srw"}
)
PHOTO_SUFFIXES = (
    RAW_SUFFIXES
    | {".dng", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff"}
    | {".avif", ".jxl", ".webp"}
)
# Pictures that we do not read. They are counted, so that none goes missing without a word.
OTHER_PICTURE_SUFFIXES = frozenset(
    {".bmp", ".exr", ".gif", ".hdr", ".j2k", ".jp2", ".jxr", ".mpo", ".pgm", ".ppm", ".psb", ".psd", ".tga", ".xcf"}
    | {".ari", ".bay", ".cap", ".dcs", ".eip", ".fff", ".gpr", ".insp", ".k25", ".mdc", ".ori", ".raw", ".srf", ".x3f"}
)

# The least long edge of a first look. A camera's small copy has this at 4:3, and about 1,620 pixels at 3:2.
WORKING_EDGE = 1440

# Pixel-shift composites reach 400 megapixels. A baseline JPEG shrinks while it is decoded, and a RAW has a preview.
MAX_PIXELS = 500_000_000
# Every other picture is unpacked whole first. Phones reach 200 megapixels.
MAX_UNPACKED_PIXELS = 250_000_000
MAX_JPEG_BYTES = 1_000_000_000

CUT_SHORT = "the file ends early; is it still being copied?"
DAMAGED_OR_SHORT = "the file is damaged, or ends early; is it still being copied?"
NOT_A_PICTURE = "the file is damaged, or is not a picture in a format that Cullbridge reads"


def check_size(width: int, height: int, limit: int) -> None:
    if width * height > limit:
        raise PhotoError(
            f"the picture is too large: {width} x {height} pixels, and the limit is {limit // 1_000_000} megapixels"
        )
