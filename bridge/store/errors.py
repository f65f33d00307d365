"""Failures of the database and of the disk, in words."""

import sqlite3
import zlib
from contextlib import ContextDecorator

from bridge.errors import CullbridgeError
from bridge.folders import state_folder


class Garbled(sqlite3.DatabaseError):
    """A stored value makes no sense. SQLite checks its own structure, but not what the pages hold."""


class Rebuilt(CullbridgeError):
    """The work was cut short by damage that has been repaired since, so it is worth starting again."""


def checked(data: bytes, checksum: int | None) -> bytes:
    if checksum not in (None, zlib.crc32(data)):
        raise Garbled("a stored value does not match its checksum")
    return data


class reading_back(ContextDecorator):
    """Around code that parses what the store holds."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, ValueError | TypeError):
            raise Garbled(str(error)) from error


def is_damage(error: BaseException | None) -> bool:
    if not isinstance(error, sqlite3.Error):
        return False
    is_not_text = isinstance(error, sqlite3.OperationalError) and str(error).startswith("Could not decode")
    return is_not_text or isinstance(error, Garbled) or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def describe(error: Exception) -> str:
    """One line for the user about an error that ends a job."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if not isinstance(error, sqlite3.Error):
        return str(error)
    if is_damage(error):
        return f"the database in {state_folder()} is damaged; run `cullbridge doctor` to rebuild it"
    if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        advice = "Is that disk full? Free some space and run again: the work done so far is kept"
        return f"cannot write the database in {state_folder()} ({error}). {advice}"
    return f"cannot use the database in {state_folder()}: {error}"


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
