"""The journal entry of one photo, as plain JSON values that the store keeps for us.

The sidecars alone are enough to tell ours from theirs and to undo. The memo adds speed, the exact bytes of the
sidecars that we found, and a second copy of each ledger for editors that drop namespaces they do not know.
"""

import base64
import os
import zlib
from dataclasses import replace
from typing import Any

import xxhash

from bridge.errors import CullbridgeError
from bridge.photos.metadata.embedded_marks import Inside
from bridge.sidecars.marks import Marks, State
from bridge.sidecars.names import File
from bridge.sidecars.ownership import rules
from bridge.sidecars.ownership.sources import Remembered, Source, Sources
from bridge.sidecars.xmp.ledger import Ledger, from_plain

VERSION = 1

# "sidecars" has an Entry by path. "current" is there after a write that had no problem: the "key" of what was asked,
# for which "editor", the "stamps" of every path that was looked at, and what each file in turn holds "inside".
Memo = dict[str, Any]
# "original", "ledger", "corrected", and "bare": the hash of what we wrote, if none of it was the photographer's.
Entry = dict[str, Any]


def current(memo: Memo | None) -> dict[str, Any]:
    if memo and memo["version"] > VERSION:
        raise CullbridgeError("a newer Cullbridge wrote the journal; update Cullbridge")
    return memo.get("current", {}) if memo else {}


def without_current(memo: Memo | None) -> Memo:
    return {key: value for key, value in (memo or {}).items() if key != "current"}


def files_of(memo: Memo | None) -> list[str]:
    return [path for path in current(memo).get("stamps", ()) if path[-4:].lower() != ".xmp"]


def remembered(memo: Memo | None) -> Remembered:
    """What the photo's files held inside when they were last read, which spares opening them."""
    now = current(memo)
    held = zip(files_of(memo), now.get("inside", ()), strict=False)
    return {path: (now["stamps"][path], Inside.from_plain(inside)) for path, inside in held if inside is not None}


def moved(memo: Memo, files: list[File]) -> Memo | None:
    """The memo with these files' folders in place of those that it knows, if their names are the same."""
    before = [File.at(path) for path in files_of(memo)]
    if before == files or [file[2:] for file in before] != [file[2:] for file in files]:
        return None
    folders = {(old.folder, new.folder) for old, new in zip(before, files, strict=True)}
    if not len(folders) == len({old for old, _ in folders}) == len({new for _, new in folders}):
        return None  # files have parted or come together, and with them their sidecars

    def rebased(table: dict[str, Any]) -> dict[str, Any]:
        names = ((path, os.path.basename(path)) for path in table)
        return {new + name: table[path] for path, name in names for old, new in folders if old + name == path}

    now = memo["current"] | {"stamps": rebased(memo["current"]["stamps"])}
    return memo | {"sidecars": rebased(memo["sidecars"]), "current": now}


def recall(sources: Sources, memo: Memo | None) -> dict[str, Entry]:
    """Adds what the memo knows to the sources, and gives each one's entry, by path."""
    known: dict[str, Entry] = memo["sidecars"] if memo else {}
    elsewhere = {os.path.basename(path): entry for path, entry in known.items() if path not in sources.stamps}
    # What cannot be read just now is not forgotten.
    absent = {path for path, stamp in sources.stamps.items() if stamp is None} if sources.problems else known
    entries = {path: entry for path, entry in known.items() if path not in absent}
    for source in sources.all:
        if source.data is None:
            continue
        entry = dict(known.get(source.path) or (elsewhere and elsewhere.get(os.path.basename(source.path))) or {})
        entries[source.path] = entry
        if source.ledger:
            source.corrected = set(entry.get("corrected", ()))
        elif source.document and "ledger" in entry and source.data != original(entry):
            source.ledger = _still_true(source, from_plain(entry["ledger"]))
    return entries


def _still_true(source: Source, ledger: Ledger) -> Ledger | None:
    assert source.document
    claims = {}
    for field, claim in ledger.claims.items():
        values = source.spellings[field].get(source.document)
        if rules.intact(claim, values, source.spellings[field].decode(values)):
            claims[field] = claim
    return replace(ledger, claims=claims) if claims else None


def original(entry: Entry) -> bytes | None:
    return zlib.decompress(base64.b64decode(entry["original"])) if "original" in entry else None


def found(data: bytes | None) -> Entry:
    """The entry of a sidecar that we have not written to yet."""
    return {} if data is None else {"original": base64.b64encode(zlib.compress(data, 1)).decode()}


def fingerprint(data: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(data)


def is_bare(source: Source, entry: Entry) -> bool:
    """Whether we made this sidecar, and nothing of the photographer's has come into it."""
    return source.data is not None and entry.get("bare") == fingerprint(source.data) and not source.corrected


def begin(sources: Sources, entries: dict[str, Entry], state: State, shown: Marks) -> Memo:
    """The memo to commit before writing. It vouches for nothing that is not on disk yet."""
    for source in sources.all:
        if source.corrected:
            entries.setdefault(source.path, {})["corrected"] = sorted(source.corrected)
        elif source.ledger and source.path in entries:
            entries[source.path].pop("corrected", None)
    return {
        "version": VERSION,
        "sidecars": {path: entry for path, entry in entries.items() if entry},
        "state": vars(state) | {"marks": dict(vars(state.marks)), "keywords": list(state.keywords)},
        "shown": dict(vars(shown)),
    }


def recalled(memo: Memo | None) -> tuple[State, Marks]:
    """The photo's state, and the marks that editors show, as of the last write."""
    if not memo or "state" not in memo:
        return State(), Marks()
    state = memo["state"]
    parts = {"marks": Marks(**state["marks"]), "keywords": tuple(state["keywords"])}
    return State(**state | parts), Marks(**memo["shown"])
