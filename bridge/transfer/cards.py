"""Which cards are mounted, and which files are on one. Nothing here, or anywhere, writes to a card."""

import glob
import os
import stat
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from bridge.library import Failure
from bridge.photos.names import folded
from bridge.photos.scan import present
from bridge.sidecars import folder_file
from bridge.stable_ids import fingerprint
from bridge.transfer.copying import SourceFile
from bridge.transfer.disk import split_name

# The indexes and thumbnails that cameras and systems keep for themselves. Any other file is copied, known or not.
_INDEX_FOLDERS = frozenset(
    {"avf_info", "canonmsc", "thmbnl", "system volume information", "$recycle.bin", "lost+found", "lost.dir"}
)
_INDEX_ENDINGS = (".ctg", ".dsc", ".ind", ".bdm", ".cpi", ".mpl", "thumbs.db", "desktop.ini", "mediapro.xml")
_LEFT_BEHIND = (*_INDEX_ENDINGS, folder_file.NAME)  # our own file in a culled folder goes by the old names
_LINUX_MOUNTS = ("media/*", "media/*/*", "run/media/*/*")


@dataclass
class Card:
    path: Path
    sources: list[SourceFile] = field(default_factory=list)
    unlisted: list[Failure] = field(default_factory=list)  # what may hide more files

    def by_name(self) -> list[list[SourceFile]]:
        """The files that share a folder and a name."""
        groups = defaultdict(list)
        for source in self.sources:
            groups[source.path.parent, folded(split_name(source.path.name)[0])].append(source)
        return list(groups.values())


def read_card(path: Path, number: int) -> Card:
    card = Card(path)

    def unlisted(error: OSError) -> None:
        card.unlisted.append(Failure(error.filename, f"it cannot be read ({error.strerror})"))

    for folder, folders, names in os.walk(path, onerror=unlisted):
        folders[:] = sorted(name for name in folders if name[0] != "." and name.lower() not in _INDEX_FOLDERS)
        for name in sorted(name for name in names if name[0] != "." and not name.lower().endswith(_LEFT_BEHIND)):
            try:
                status = os.stat(file := Path(folder, name))
            except OSError as error:
                unlisted(error)
                continue
            if stat.S_ISREG(status.st_mode):
                card.sources.append(SourceFile(file, status.st_size, status.st_mtime_ns, number))
    return card


def mounted(also_in: Iterable[Path] = ()) -> list[Path]:
    """The drives that have a camera's DCIM folder, and such folders within `also_in`."""
    places = {Path(drive.mountpoint) for drive in psutil.disk_partitions() if "cdrom" not in drive.opts}
    patterns = [(Path("/"), pattern) for pattern in _LINUX_MOUNTS if sys.platform == "linux"]
    for folder, pattern in [*patterns, *((folder.expanduser(), "*") for folder in also_in)]:
        with suppress(OSError):
            places.update(folder.glob(pattern))
    return sorted(place for place in places if any(os.path.isdir(place / name) for name in ("DCIM", "dcim")))


def contents_key(card: Path) -> str:
    """It changes when another card is mounted in the same place, as a maker's cards all have one name."""
    names = sorted(glob.glob("[Dd][Cc][Ii][Mm]/*/*", root_dir=card))
    return fingerprint(str(card), len(names), [file[1:] for file in present(card / name for name in names[-1:])])
