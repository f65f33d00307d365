"""`cullbridge select`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from bridge.capture.saving import save_new
from bridge.capture.selection import Candidate, select
from bridge.capture.showing import candidates
from bridge.cli.options import AsJson, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.pipeline.cull import Request, cull
from bridge.pipeline.gather import resolved
from bridge.pipeline.rows import photo_row, result_row
from bridge.pipeline.session import Failure
from bridge.store.photos import Entry
from bridge.words import counted

_CLASSES = {1: "one face", 2: "two faces", 3: "three or more", 0: "no face"}


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to choose from, with its subfolders.")],
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many pictures to choose.")] = 24,
    copy: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Copy the chosen pictures here.")] = None,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Choose the best pictures of one, two, and three or more people, one from each burst or stack."""
    roots = resolved([folder])
    if copy:
        copy = copy.expanduser()
        copy.mkdir(parents=True, exist_ok=True)
    with shown_session(workers=workers) as session:
        results = session.store.repairing(lambda: list(cull(session, roots, Request(dry_run=True))))
        failures = [result for result in results if isinstance(result, Failure)]
        entries = {result.entry.id: result.entry for result in results if not isinstance(result, Failure)}
        chosen = select(candidates(session, list(entries.values())), count)
    for one in chosen:
        entry = entries[one.photo]
        if as_json:
            print_row(photo_row(entry, session.settings.sidecars))
        else:
            say(f"{counted(one.faces, 'face'):9}{entry.capture.path}")
        failures += _copy(entry, copy) if copy else []
    for failure in failures:
        say(f"{failure.path}: {failure.cause}", error=True)
        if as_json:
            print_row(result_row(failure, session.settings.sidecars))
    say(_summary(chosen, count, len(entries)), error=as_json)
    raise typer.Exit(1 if failures else 0)


def _copy(entry: Entry, folder: Path) -> list[Failure]:
    failures = []
    for path in map(Path, entry.capture.files):
        try:
            with path.open("rb") as file:
                save_new(file, folder / path.name)
        except OSError as error:
            failures.append(Failure(str(path), f"it could not be copied: {error.strerror}"))
    return failures


def _summary(chosen: list[Candidate], count: int, photos: int) -> str:
    if not photos:
        return "Found no photos."
    sizes = Counter(min(one.faces, 3) for one in chosen)
    classes = ", ".join(f"{sizes[faces]} with {words}" for faces, words in _CLASSES.items() if sizes[faces])
    short = " No other burst or stack has a usable picture." if len(chosen) < count else ""
    return f"Chose {len(chosen)} of {counted(photos, 'photo')}{': ' if classes else ''}{classes}.{short}"
