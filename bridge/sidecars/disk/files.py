"""Reading and replacing a sidecar while an editor may be saving it too.

Paths are plain strings in this package: pathlib would take a fifth of the time.
"""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from bridge.errors import PhotoError
from bridge.photos.stamps import UNKNOWN, Stamp, lasting, stamp
from bridge.sidecars.disk.renames import exchange, rename_if_free
from bridge.sidecars.xmp.parsing import MAX_BYTES

TEMPORARY = ".cullbridge-tmp"
SAVE_SECONDS = 0.25  # the longest that an editor's save is expected to leave a file incomplete, or locked
_IN_USE = (5, 32)  # Windows' answers to renaming a file that another program has open
_ATTEMPTS_IN_USE = 40
_DELETERS, _DELETED_AT_ONCE = 6, 25

if sys.platform == "win32":
    _PLAIN = os.O_BINARY
else:
    _PLAIN = os.O_NONBLOCK  # opening a pipe would wait for ever


class Overtaken(Exception):
    """Someone else saved the file after we read it, or is doing so."""


def may_be_saving(seen: Stamp) -> bool:
    return seen is not None and (lasting(seen) != seen or abs(time.time() - seen[0] / 1e9) < SAVE_SECONDS)


def read(path: str) -> bytes | None:
    try:
        handle = os.open(path, os.O_RDONLY | _PLAIN)
    except FileNotFoundError:
        if os.path.islink(path):
            raise PhotoError("it is a link to a file that is missing") from None
        return None
    try:
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("it is not a file")
        data = b""
        while max(status.st_size, len(data)) <= MAX_BYTES:
            data += (more := os.read(handle, status.st_size + 4096))
            if not more or len(data) == status.st_size:
                return data
        raise PhotoError(f"it is larger than {MAX_BYTES // 2**20} MB")
    finally:
        os.close(handle)


def _unused(beside: str, home: str = "") -> str:
    """A short name that tells a sweep which process has it and, of a file that was moved aside, its `home` name."""
    return f"{beside[: beside.rfind(os.sep) + 1]}.{os.getpid()}-{os.urandom(4).hex()}{home and '.'}{home}{TEMPORARY}"


def _when_free(action: Callable[[], None]) -> None:
    """Windows neither removes nor replaces a file that is open, and another run may be reading it just now."""
    for attempts_left in reversed(range(_ATTEMPTS_IN_USE)):
        try:
            action()
            return
        except OSError as error:
            if not attempts_left or getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(SAVE_SECONDS / 10)


def replace_when_free(new: str, path: str) -> None:
    _when_free(lambda: os.replace(new, path))


def _discard(*paths: str) -> None:
    for path in paths:
        with suppress(OSError):
            _when_free(partial(os.unlink, path))


class Bin:
    """Deletes the files that writes have displaced. Each may wait for the disk, so threads do it meanwhile."""

    def __init__(self) -> None:
        self._paths: list[str] = []
        self._threads = ThreadPoolExecutor(_DELETERS)
        self._busy: list[Future[None]] = []

    def add(self, path: str) -> None:
        self._paths.append(path)
        if len(self._paths) == _DELETED_AT_ONCE:
            if len(self._busy) == _DELETERS:  # or they might fill the disk
                self._busy.pop(0).result()
            self._busy.append(self._threads.submit(_discard, *self._paths))
            self._paths = []

    def empty(self) -> bool:
        """Whether it held anything."""
        paths, busy, self._paths, self._busy = self._paths, self._busy, [], []
        _discard(*paths)
        wait(busy)
        return bool(paths or busy)


@contextmanager
def temporary(beside: str | Path) -> Iterator[Path]:
    path = _unused(os.fspath(beside))
    try:
        yield Path(path)
    finally:
        _discard(path)


def writable(path: str) -> str:
    """The file to replace: a link stays a link. A rename would get past a read-only bit, so that is checked here."""
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return writable(os.path.realpath(path, strict=True))
    if not mode & stat.S_IWUSR:
        raise PhotoError("it is read-only")
    return path


def inherit(original: str, successor: str) -> None:
    """Gives a new file the owner, permissions and extended attributes of the one that it will replace."""
    if sys.platform != "win32" and (status := os.stat(original))[4:6] != (os.geteuid(), os.getegid()):
        with suppress(OSError):  # only root may give a file away
            os.chown(successor, status.st_uid, status.st_gid)
    with suppress(OSError):  # memory cards and some shares keep no permissions
        shutil.copystat(original, successor)
        os.utime(successor)


def swap(path: str, before: bytes | None, after: bytes | None, precious: bool, spent: Bin) -> Stamp:
    """Atomically creates, replaces or removes the file, provided that it still holds `before`.

    Unless it is `precious`, a power cut may leave it empty. Gives its stamp, unless it has been saved again already.
    """
    spare = _unused(path)
    try:
        if after is None:
            writable(path)
            _remove(path, before, spare)
            spent.add(spare)
            return None
        if before is None:
            written = _write(spare, after, precious)
            rename_if_free(spare, path)
        else:
            if (real := writable(path)) != path:
                spare = _unused(real)
            written = _write(spare, after, precious, like=real)
            _replace(real, before, after, spare, precious)
            spent.add(spare)
    except BaseException as error:
        _discard(spare)
        if getattr(error, "winerror", None) in _IN_USE:
            time.sleep(SAVE_SECONDS)
            raise Overtaken from error
        has_room_now = getattr(error, "errno", None) == errno.ENOSPC and spent.empty()
        if has_room_now or isinstance(error, FileExistsError | FileNotFoundError):
            raise Overtaken from error
        raise
    # Some file systems settle the time only when the file is closed.
    seen = stamp(path)
    return seen if (seen and seen[::2] == [written, len(after)]) or _holds(path, after) else UNKNOWN


def _write(path: str, data: bytes, precious: bool, like: str | None = None) -> int:
    """Gives the file's modification time."""
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _PLAIN, 0o666)
    try:
        if like and not _is_alike(handle, like):
            inherit(like, path)
        while data:
            data = data[os.write(handle, data) :]
        if precious:
            os.fsync(handle)
        return os.fstat(handle).st_mtime_ns
    finally:
        os.close(handle)


def _is_alike(new: int, original: str) -> bool:
    """Whether the new file has nothing to inherit, as is usual."""
    mine, theirs = ((one.st_mode, one[4:6], getattr(one, "st_flags", 0)) for one in (os.fstat(new), os.stat(original)))
    with suppress(OSError):
        return mine == theirs and not (sys.platform == "linux" and os.listxattr(original))
    return False


def _holds(path: str, data: bytes | None) -> bool:
    try:
        return read(path) == data
    except (PhotoError, OSError):
        return False


def _replace(path: str, before: bytes, after: bytes, new: str, precious: bool) -> None:
    """An editor may save at the last instant, so what we displace is checked, and given its name back."""
    if precious:  # flushing the new file took long enough for a save
        _expect(path, before)
    if exchange(new, path):
        _give_back(new, path, before, after)
        return
    # Windows, FAT and shares cannot swap, so it takes two renames. Saves come in bursts, and one is waited out first.
    if precious and may_be_saving(stamp(path)):
        time.sleep(SAVE_SECONDS)
        _expect(path, before)
    old = _unused(path, os.path.basename(path))
    os.rename(path, old)
    try:
        rename_if_free(new, path)
    except BaseException:
        _put_back(old, path)
        raise
    _give_back(old, path, before, after)
    _discard(old)


def _put_back(old: str, path: str) -> None:
    """If the name has been taken, that file may lack what this one holds, and so both are kept."""
    try:
        _when_free(lambda: rename_if_free(old, path))
    except FileExistsError:
        _when_free(lambda: rename_if_free(old, f"{path}.{os.urandom(4).hex()}.bak"))


def _expect(path: str, data: bytes | None) -> None:
    if not _holds(path, data):
        raise Overtaken


def _remove(path: str, before: bytes | None, aside: str) -> None:
    _expect(path, before)
    if os.path.islink(path):
        os.unlink(path)
        return
    try:
        os.rename(path, aside)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        os.unlink(path)  # a full disk may have no room for a new name
    else:
        _give_back(aside, path, before, None)


def _give_back(displaced: str, path: str, expected: bytes | None, ours: bytes | None) -> None:
    if _holds(displaced, expected):
        return
    if _holds(path, ours):
        replace_when_free(displaced, path)
    else:  # they have saved yet again
        _put_back(displaced, path)
    raise Overtaken


def sweep(folder: str | Path, names: Iterable[str]) -> None:
    """Removes the temporary files of processes that are gone, and brings back a sidecar that one had moved aside."""
    for name in names:
        if name.endswith(TEMPORARY) and name.startswith("."):
            import psutil

            owner, _, rest = name[1 : -len(TEMPORARY)].partition("-")
            if owner.isdecimal() and len(owner) < 10 and psutil.pid_exists(int(owner)):
                continue
            if home := rest.partition(".")[2]:
                with suppress(OSError):
                    _put_back(os.path.join(folder, name), os.path.join(folder, home))
            else:
                _discard(os.path.join(folder, name))
