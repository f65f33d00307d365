"""What became of each card's files on each disk, in a photographer's words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from bridge.library import Failure
from bridge.transfer.cards import Card
from bridge.transfer.copying import CopyState
from bridge.transfer.disk import Disk
from bridge.words import counted


def card_row(card: Card, disks: Sequence[Disk]) -> dict[str, Any]:
    """`safe` says that every file was verified, on that disk or on all of them."""
    rows = []
    for disk in disks:
        copies = [copy for source in card.sources if (copy := source.copies.get(disk))]
        states = Counter(copy.state for copy in copies)
        missing = len(card.sources) - len(copies) + states[CopyState.FAILED]
        cause = next((copy.cause for copy in copies if copy.cause), card.unlisted[0].cause if card.unlisted else "")
        counts = {state.value: states[state] for state in (CopyState.COPIED, CopyState.PRESENT, CopyState.CHANGED)}
        safe = not missing and not card.unlisted
        rows.append({"folder": str(disk.root), **counts, "missing": missing, "safe": safe, "cause": cause})
    safe = all(row["safe"] for row in rows)
    return {"card": str(card.path), "files": len(card.sources), "safe": safe, "disks": rows}


def card_lines(row: dict[str, Any]) -> Iterator[str]:
    for disk in row["disks"]:
        if disk["safe"]:
            kinds = {"copied": "copied and verified", "present": "already there", "changed": "there and edited since"}
            how = ", ".join(f"{disk[kind]:,} {words}" for kind, words in kinds.items() if disk[kind])
            yield f"{row['card']}: every file is safely in {disk['folder']} ({how})."
        else:
            lacking = f"{disk['missing']:,} of {counted(row['files'], 'file')}" if disk["missing"] else "some files"
            cause = disk["cause"] or "the copying was stopped"
            yield f"{row['card']}: NOT SAFE. {disk['folder']} lacks {lacking}: {cause.rstrip('.')}"
    if not row["safe"]:
        yield "Do not format that card. Copy it again: only what is missing will be added."


def failures(card: Card) -> list[Failure]:
    """A file counts once, though both disks may lack it."""
    failed = {
        source.path: f"it was not copied to {disk.root}: {copy.cause}"
        for source in card.sources
        for disk, copy in source.copies.items()
        if copy.state is CopyState.FAILED
    }
    return card.unlisted + [Failure(str(path), cause) for path, cause in failed.items()]
