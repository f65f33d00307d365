"""Reading and replacing a sidecar while an editor may be saving it too."""

import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bridge.errors import PhotoError
from bridge.sidecars.exchange import exchange
from bridge.sidecars.xmp import MAX_BYTES

TEMPORARY = ".cullbridge-tmp"
_SAVE_SECONDS = 0.25  # the longest that an editor's save is expected to leave a file empty

Stamp = list[int] | None  # None: there is no such file


class Overtaken(Exception):
    """Someone else saved the file after we read it."""


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size]


def read(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        if path.is_symlink():
            raise PhotoError("it is a link to a file that is missing") from None
        return None
    if not stat.S_ISREG(status.st_mode):
        raise PhotoError("it is not a file")
    if status.st_size > MAX_BYTES:
        raise PhotoError(f"it is larger than {MAX_BYTES // 2**20} MB")
    data = path.read_bytes()
    if not data and abs(time.time() - status.st_mtime) < _SAVE_SECONDS:
        time.sleep(_SAVE_SECONDS)
        return path.read_bytes()
    return data


@contextmanager
def temporary(beside: Path) -> Iterator[Path]:
    """An unused name, short enough for any folder, that tells a sweep which process has it."""
    path = beside.with_name(f".{os.getpid()}-{secrets.token_hex(4)}{TEMPORARY}")
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def writable(path: Path) -> Path:
    """The file to replace: a link stays a link. A rename would get past a read-only bit, so that is checked here."""
    if not path.stat().st_mode & stat.S_IWUSR:
        raise PhotoError("it is read-only")
    return path.resolve() if path.is_symlink() else path


def inherit(original: Path, successor: Path) -> None:
    """Gives a new file the owner, permissions and extended attributes of the one that it will replace."""
    status = original.stat()
    with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no such call
        os.chown(successor, status.st_uid, status.st_gid)
    with suppress(OSError):  # memory cards and some shares keep no permissions
        shutil.copystat(original, successor)
        os.utime(successor)


def swap(path: Path, before: bytes | None, after: bytes | None) -> None:
    """Atomically creates, replaces or removes the file, provided that it still holds `before`."""
    if before is None:
        assert after is not None
        _create(path, after)
    elif read(path) != before:
        raise Overtaken
    elif after is None:
        writable(path)
        path.unlink()
    else:
        _replace(writable(path), before, after)


def rename_if_free(new: Path, path: Path) -> None:
    """Raises FileExistsError rather than overwrite. The old name may remain, for the caller to remove."""
    try:
        os.link(new, path)
    except OSError:
        if os.path.lexists(path):
            raise FileExistsError from None
        new.rename(path)  # a file system without links


def _create(path: Path, data: bytes) -> None:
    with temporary(path) as new:
        new.write_bytes(data)
        try:
            rename_if_free(new, path)
        except FileExistsError:
            raise Overtaken from None


def _replace(path: Path, before: bytes, after: bytes) -> None:
    with temporary(path) as new, temporary(path) as old:
        with new.open("xb") as file:
            inherit(path, new)
            file.write(after)
            file.flush()
            os.fsync(file.fileno())  # a power cut must not trade their edits for an empty file
        if read(path) != before:
            raise Overtaken
        # An editor may still save at the last instant, so what we displace is checked, and given its name back.
        if exchange(new, path):
            displaced = new
        else:
            displaced = old
            with suppress(OSError):
                os.link(path, old)
            os.replace(new, path)
        if displaced.exists() and displaced.read_bytes() != before:
            os.replace(displaced, path)
            raise Overtaken


def sweep(folder: Path, names: Iterable[str]) -> None:
    """Removes the temporary files of processes that are gone."""
    for name in names:
        if name.startswith(".") and name.endswith(TEMPORARY):
            import psutil

            owner = name[1:].partition("-")[0]
            if not (owner.isdecimal() and len(owner) < 10 and psutil.pid_exists(int(owner))):
                with suppress(OSError):
                    (folder / name).unlink()
