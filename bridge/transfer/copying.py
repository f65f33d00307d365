"""Copy the files of each photo to one or more disks: verified, under one name, once, and never over another file.

No record is kept of what was copied. A file is on a disk if that disk holds the same bytes, under whatever name.
"""

import errno
import io
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bridge.capture.saving import flush_folder, numbered
from bridge.errors import PhotoError
from bridge.photos.formats import PHOTO_SUFFIXES
from bridge.sidecars.disk.files import temporary
from bridge.sidecars.disk.renames import rename_if_free
from bridge.transfer.blocks import checksum_of, checksum_on_disk, head_of, write_block
from bridge.transfer.disk import Disk, split_name

_ATTEMPTS = 2  # at a copy that reads back wrong


class CopyState(StrEnum):
    COPIED = "copied"
    PRESENT = "present"  # the disk had the same bytes
    CHANGED = "changed"  # the disk has this file with other metadata, and that stays
    FAILED = "failed"


class Copy(NamedTuple):
    state: CopyState
    path: Path | None = None
    cause: str = ""


@dataclass(eq=False)
class SourceFile:
    path: Path
    size: int
    mtime_ns: int
    card: int = 0  # a file on a disk stands for only one file of each card, though two may be identical
    edited: Path | None = None  # an earlier copy of it, to whose metadata an editor has written since
    rewrite: Callable[[bytes], bytes] | None = None  # for a sidecar
    copies: dict[Disk, Copy] = field(default_factory=dict)

    @property
    def ending(self) -> str:
        return split_name(self.path.name)[1]

    @property
    def is_photo(self) -> bool:
        return self.path.suffix.lower() in PHOTO_SUFFIXES


@dataclass(eq=False)
class Group:
    """Files that share a name: RAW+JPEG with a sound note and sidecars, or a video with its own."""

    sources: list[SourceFile]
    stem: str  # the name that it should have
    number: int = 1  # what to add to that name, as when it is the second camera's
    stems: dict[Disk, str] = field(default_factory=dict)  # the name that it has on each disk
    lock: threading.Lock = field(default_factory=threading.Lock)

    def leading(self) -> list[SourceFile]:
        """Those that their bytes identify. Two photos' sidecars may well be identical."""
        return [one for one in self.sources if one.is_photo] or [max(self.sources, key=lambda one: one.size)]


class Copier:
    """Threads may share one."""

    def __init__(self, disks: Sequence[Disk], stop: threading.Event | None = None) -> None:
        self._disks, self._stop = disks, stop or threading.Event()
        self._claimed: set[tuple[int, Path]] = set()
        self._naming = threading.Lock()
        self._locks: dict[object, threading.Lock] = {}

    def copy(self, group: Group, card: int = 0) -> None:
        """Fills in the `copies` of the group's files on this card."""
        leading = group.leading()
        mine = sorted((one for one in group.sources if one.card == card), key=lambda one: one not in leading)
        with group.lock, ExitStack() as stack:
            files = {}
            for source in mine:
                with self._reading(source):
                    file = stack.enter_context(_opened(source))
                    files[source] = file, head_of(file)
            # A camera that records to both its slots gives two cards with the same files: one waits for the other.
            for key in sorted({(source.size, head) for source, (_, head) in files.items()}):
                stack.enter_context(self._locks.setdefault(key, threading.Lock()))
            for source in [source for source in leading if source in files]:
                with self._reading(source):
                    self._find(group, source, *files[source])
            for source, (file, head) in files.items():
                with self._reading(source):
                    if targets := self._targets(group, source, file):
                        self._write(source, file, head, targets)

    def flush(self) -> None:
        """The card may be formatted next, so the new names must outlast a power cut too."""
        for folder in chain.from_iterable(disk.changed_folders() for disk in self._disks):
            flush_folder(folder)

    @contextmanager
    def _reading(self, source: SourceFile) -> Iterator[None]:
        if self._stop.is_set():
            raise CancelledError
        try:
            yield
        except (OSError, PhotoError) as error:
            cause = f"it cannot be read ({getattr(error, 'strerror', None) or error})"
            if isinstance(error, FileNotFoundError):
                cause = "the source has gone; was its card or drive taken out?"
            for disk in self._disks:
                source.copies.setdefault(disk, Copy(CopyState.FAILED, cause=cause))

    def _find(self, group: Group, source: SourceFile, file: BinaryIO, head: int) -> None:
        checksum = None
        for disk in self._disks:
            for path in sorted(disk.alike(source.size, head), key=lambda path: path.name != source.path.name):
                if (source.card, path) in self._claimed or path.suffix.lower() != source.path.suffix.lower():
                    continue
                if checksum is None:
                    checksum = checksum_of(file)
                if _holds(path, checksum):
                    self._claimed.add((source.card, path))
                    source.copies[disk] = Copy(CopyState.PRESENT, path)
                    break
            if disk not in source.copies and source.edited and source.edited.is_relative_to(disk.root):
                source.copies[disk] = Copy(CopyState.CHANGED, source.edited)
            if (found := source.copies.get(disk)) and found.path:
                group.stems.setdefault(disk, disk.stem_of(found.path))

    def _targets(self, group: Group, source: SourceFile, file: BinaryIO) -> dict[Disk, Path]:
        targets = {}
        for disk in [disk for disk in self._disks if disk not in source.copies]:
            if disk not in group.stems:
                self._name(group)
            for stem in numbered(group.stems[disk]):
                path = disk.root / f"{stem}{source.ending}"
                if not os.path.lexists(path) and (stem == group.stems[disk] or disk.is_free(stem)):
                    disk.reserve(stem)
                    targets[disk] = path
                    break
                if source in group.leading() or not path.is_file():
                    continue
                # Culling and editors write to a sidecar, so one that differs is not copied again.
                if (same := _holds(path, checksum_of(file))) or path.suffix.lower() == ".xmp":
                    source.copies[disk] = Copy(CopyState.PRESENT if same else CopyState.CHANGED, path)
                    break
        return targets

    def _name(self, group: Group) -> None:
        """The same on every disk, if that is free."""
        with self._naming:
            unnamed = [disk for disk in self._disks if disk not in group.stems]
            choices = chain(list(group.stems.values()), numbered(group.stem, group.number))
            stem = next(stem for stem in choices if all(disk.is_free(stem) for disk in unnamed))
            for disk in unnamed:
                disk.reserve(stem)
                group.stems[disk] = stem

    def _write(self, source: SourceFile, file: BinaryIO, head: int, targets: dict[Disk, Path]) -> None:
        for attempts_left in reversed(range(_ATTEMPTS)):
            with ExitStack() as stack:
                outputs = {}
                for disk, path in targets.items():
                    with _writing(source, disk):
                        if disk.trouble:
                            raise OSError(0, disk.trouble)
                        disk.make_folders(path)
                        new = stack.enter_context(temporary(path))
                        outputs[disk] = new, stack.enter_context(new.open("xb", buffering=0))
                if not outputs:
                    return
                checksum = self._pour(source, file, {disk: output for disk, (_, output) in outputs.items()})
                for disk, (new, output) in outputs.items():
                    with _writing(source, disk):
                        if disk in source.copies:
                            continue
                        os.fsync(output.fileno())
                        output.close()
                        if checksum_on_disk(new) == checksum:
                            with suppress(OSError):  # some shares keep their own times
                                os.utime(new, ns=(source.mtime_ns, source.mtime_ns))
                            rename_if_free(new, targets[disk])
                            self._claimed.add((source.card, targets[disk]))
                            disk.add(targets[disk], source.size, head)
                            source.copies[disk] = Copy(CopyState.COPIED, targets[disk])
                        elif not attempts_left:
                            raise OSError(0, "the copy read back differently, so the disk may be failing")
            targets = {disk: path for disk, path in targets.items() if disk not in source.copies}

    def _pour(self, source: SourceFile, file: BinaryIO, outputs: dict[Disk, BinaryIO]) -> int:
        def write(block: memoryview) -> None:
            if self._stop.is_set():
                raise CancelledError
            for disk, output in outputs.items():
                with _writing(source, disk):
                    if disk not in source.copies:
                        write_block(output, block)

        checksum = checksum_of(file, write)
        if file.tell() != source.size and not source.rewrite:
            raise OSError(0, f"it gave {file.tell():,} of its {source.size:,} bytes")
        return checksum


def _opened(source: SourceFile) -> BinaryIO:
    if source.rewrite:
        return io.BytesIO(source.rewrite(source.path.read_bytes()))
    status = source.path.stat()
    if (status.st_size, status.st_mtime_ns) != (source.size, source.mtime_ns):  # another card has the same names
        raise OSError(0, "it changed after the copying began")
    return source.path.open("rb", buffering=0)


def _holds(path: Path, checksum: int) -> bool:
    with suppress(OSError):
        return checksum_on_disk(path) == checksum
    return False


@contextmanager
def _writing(source: SourceFile, disk: Disk) -> Iterator[None]:
    """One disk's trouble does not keep a file from the other."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            disk.trouble = "the disk is full"
        elif not disk.root.is_dir():
            disk.trouble = "the folder has gone; is its drive plugged in?"
        cause = disk.trouble or error.strerror or "another program has just taken its name"
        source.copies[disk] = Copy(CopyState.FAILED, cause=cause)
