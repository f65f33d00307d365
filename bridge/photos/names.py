"""What a file's name says about where it came from."""

import re
import unicodedata
from pathlib import PurePath

# What editors add to a name, such as -Edit-2, -Enhanced-NR or Lightroom's German -Bearbeitet.
_EDIT = re.compile(
    r"(?:[-_ ]+(?:edit|edited|bearbeitet|modifier|editar|modifica|bewerkt|enhanced|dxo|export|retouch|retouched)"
    r"(?![a-z]).*)$"
)
_COMPOSITE = re.compile(r"-(?:hdr|pano)(?![a-z])")
# A camera's name for a file: four characters and a counter.
_CAMERA_NAME = re.compile(r"(?<![a-z0-9])(?=[0-9]{0,3}[a-z_])[a-z0-9_]{4}[0-9]{4}(?![0-9])")
_COPY = re.compile(r"backup|\bbak\b|(?<![a-z])cop(?:y|ie|ia)(?![a-z])|kopie|sicherung|duplicate|export|\(\d+\)")


def folded(name: str) -> str:
    """Alike in every letter case, and in macOS's spelling of accents."""
    return unicodedata.normalize("NFC", name).casefold()


def stem(name: str) -> str:
    """Without the ending, and folded."""
    return folded(name.rpartition(".")[0] or name)


def unedited(stem: str) -> str:
    return _EDIT.sub("", stem)


def is_composite(stem: str) -> bool:
    """A merged HDR or panorama carries the name and time of one of its frames, but is a new picture."""
    return bool(_COMPOSITE.search(stem))


def camera_names(stem: str) -> set[str]:
    """The names that a camera gave, such as dsc_0412 in smith-dsc_0412-web."""
    return set(_CAMERA_NAME.findall(stem))


def copy_signs(path: PurePath) -> int:
    """How strongly a path looks like that of a spare copy."""
    return len(_COPY.findall(str(path).lower()))
