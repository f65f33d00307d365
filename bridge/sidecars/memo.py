"""The journal entry of one photo, as plain JSON values that the store keeps for us.

The sidecars alone are enough to tell ours from theirs and to undo. The memo adds speed, the exact bytes of the
sidecars that we found, and a second copy of each ledger for editors that drop namespaces they do not know.
"""

import base64
import os
import zlib
from typing import Any

from bridge.errors import CullbridgeError
from bridge.sidecars import ownership
from bridge.sidecars.ledger import Ledger
from bridge.sidecars.marks import Marks, State
from bridge.sidecars.sources import Source, Sources

VERSION = 1

Memo = dict[str, Any]
Entry = dict[str, Any]  # of one sidecar: "original", "ledger", "corrected"


def recall(sources: Sources, memo: Memo | None) -> dict[Source, Entry]:
    """Adds what the memo knows to the sources, and gives each one's entry."""
    if memo and memo["version"] > VERSION:
        raise CullbridgeError("a newer Cullbridge wrote the journal; update Cullbridge")
    known: dict[str, Entry] = memo["sidecars"] if memo else {}
    moved = {os.path.basename(path): entry for path, entry in known.items() if path not in sources.stamps}
    entries = {}
    for source in sources.all:
        if source.data is None:
            continue
        entry = entries[source] = dict(known.get(str(source.path)) or moved.get(source.path.name) or {})
        if source.ledger:
            source.corrected = set(entry.get("corrected", ()))
        elif source.document and "ledger" in entry and source.data != original(entry):
            source.ledger = _still_true(sources, source, Ledger.model_validate(entry["ledger"]))
    return entries


def _still_true(sources: Sources, source: Source, ledger: Ledger) -> Ledger | None:
    assert source.document
    spellings = sources.spellings(source)
    claims = {f: claim for f, claim in ledger.claims.items() if ownership.intact(claim, spellings[f], source.document)}
    return ledger.model_copy(update={"claims": claims}) if claims else None


def original(entry: Entry) -> bytes | None:
    return zlib.decompress(base64.b64decode(entry["original"])) if "original" in entry else None


def keep_original(entry: Entry, data: bytes) -> None:
    entry["original"] = base64.b64encode(zlib.compress(data, 1)).decode()


def begin(entries: dict[Source, Entry], state: State, shown: Marks) -> Memo:
    """The memo to commit before writing. It vouches for nothing that is not on disk yet."""
    for source, entry in entries.items():
        entry["corrected"] = sorted(source.corrected)
    return {
        "version": VERSION,
        "sidecars": {str(source.path): entry for source, entry in entries.items() if any(entry.values())},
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
