"""`cullbridge select`."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from bridge.capture.saving import made_folder
from bridge.capture.selection import Candidate, select, shortlist
from bridge.capture.slideshow import candidates
from bridge.cli.options import AsJson, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.library import Failure, Session, photo_row, preview, resolved
from bridge.store.photos import Photo
from bridge.transfer.export import export
from bridge.words import counted

_BATCH = 500
_CLASSES = {1: "one face", 2: "two faces", 3: "three or more", 0: "no face"}


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to choose from, with its subfolders.")],
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many pictures to choose.")] = 24,
    copy: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Copy them here, as `export` does.")] = None,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Choose the best pictures of one, two, and three or more people, one from each burst or stack."""
    roots = resolved([folder])
    if copy:
        copy = made_folder(copy)
    with shown_session(workers=workers) as session:
        chosen, photos, failures = _choose(session, roots, count)
        if copy:
            failures += export(session, [photo.capture for photo in chosen.values()], copy, roots).failures
    for one, photo in chosen.items():
        if as_json:
            print_row(photo_row(photo, session.settings.sidecars))
        else:
            say(f"{counted(one.faces, 'face'):9}{photo.capture.path}")
    print_failures(failures, as_json)
    say(_summary(list(chosen), count, photos), error=as_json)
    raise typer.Exit(1 if failures else 0)


def _choose(session: Session, roots: list[Path], count: int) -> tuple[dict[Candidate, Photo], int, list[Failure]]:
    """Also gives the number of photos. Only those that still have a chance stay in memory whole."""
    results, seen, failures = preview(session, roots), 0, []
    usable: list[Candidate] = []
    hopeful: dict[Candidate, Photo] = {}
    while batch := list(islice(results, _BATCH)):
        failures += [result for result in batch if isinstance(result, Failure)]
        photos = {result.photo.id: result.photo for result in batch if not isinstance(result, Failure)}
        new = {one: photos[one.photo] for one in candidates(session, list(photos.values()))}
        seen += len(photos)
        usable += new
        hopeful |= new
        hopeful = {one: hopeful[one] for one in shortlist(hopeful, count)}
    return {one: hopeful[one] for one in select(usable, count)}, seen, failures


def _summary(chosen: list[Candidate], count: int, photos: int) -> str:
    if not photos:
        return "Found no photos."
    sizes = Counter(one.size for one in chosen)
    classes = ", ".join(f"{sizes[faces]} with {words}" for faces, words in _CLASSES.items() if sizes[faces])
    short = " No other burst or stack has a usable picture." if len(chosen) < count else ""
    return f"Chose {len(chosen)} of {counted(photos, 'photo')}{': ' if classes else ''}{classes}.{short}"
