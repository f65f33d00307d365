"""Failures of the database and of the disk, in words."""

import sqlite3

from bridge.folders import state_folder


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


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
