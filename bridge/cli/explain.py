"""`cullbridge explain`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from bridge import library
from bridge.cli.options import AsJson
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.culling.verdict import Face, Tier
from bridge.errors import CullbridgeError, PhotoError
from bridge.library import Failure, photo_row, resolved
from bridge.sidecars.marks import PICK, REJECT, Marks
from bridge.sidecars.reading import Reader
from bridge.store.photos import Photo
from bridge.words import counted


def run(
    file: Annotated[Path, typer.Argument(metavar="PHOTO", help="Any file of the photo.")], as_json: AsJson = False
) -> None:
    """Say why a photo got its verdict. One that has not been culled is judged now, and nothing is written."""
    (path,) = resolved([file])
    if path.is_dir():
        raise CullbridgeError(f"{path} is a folder; name one photo, or use `cullbridge cull --dry-run`")
    with shown_session() as session:
        try:
            photo, stack, culled = library.explain(session, path)
        except PhotoError as error:
            print_failures([Failure(str(path), str(error))], as_json)
            raise typer.Exit(1) from error
    settings = session.settings.sidecars
    if as_json:
        print_row(photo_row(photo, settings))
        return
    assert photo.verdict
    for line in _account(photo, stack, settings.marks(photo.verdict)):
        say(line)
    if theirs := Reader(settings).state(photo.capture.files, photo.stored_journal).marks:
        say(f"Your own marks, which stay: {_marks(theirs)}")
    if not culled:
        say("This photo has not been culled yet, so nothing has been written.")


def _account(photo: Photo, stack: list[Photo], ours: Marks) -> Iterator[str]:
    verdict = photo.verdict
    assert verdict
    yield from photo.capture.files
    kind = "Spare" if verdict.spare else "Keep, a highlight" if verdict.tier is Tier.OUTSTANDING else verdict.bucket
    yield f"{kind.capitalize()}: {_marks(ours)}; score {verdict.score:.2f}"
    yield from (f"  - {reason}" for reason in verdict.reasons)
    if verdict.moments:
        yield f"It shows: {', '.join(verdict.moments)}."
    if verdict.subject_area:
        yield f"The subject fills {verdict.subject_area:.0%} of the frame."
    if verdict.faces:
        yield "Faces, from the left:"
        yield from (f"  {number}. {_face(face)}" for number, face in enumerate(verdict.faces, 1))
    if len(stack) > 1:
        yield "Its stack, best first:"
        names = {mate.id: Path(mate.capture.path).name for mate in stack}
        for one in sorted((mate.verdict for mate in stack if mate.verdict), key=lambda one: one.rank):
            mark, bucket = ">" if one.photo == photo.id else " ", "spare" if one.spare else one.bucket
            yield f"{mark} {one.rank}. {names[one.photo]}  {bucket}, {one.score:.2f}: {'; '.join(one.reasons)}"


def _face(face: Face) -> str:
    parts = [f"eyes {face.eyes}"]
    if face.emotion:
        parts.append(max(face.emotion, key=face.emotion.__getitem__))
    if face.looking is not None:
        parts.append("looking at the camera" if face.looking else "looking away")
    if face.focus is not None:
        parts.append(f"focus {face.focus:.2f}")
    return ", ".join(parts) + (" (a bystander, who does not count)" if face.bystander else "")


def _marks(marks: Marks) -> str:
    stars = None if marks.stars is None else counted(marks.stars, "star")
    flag = {PICK: "picked", REJECT: "rejected"}.get(marks.flag or 0)
    return ", ".join(filter(None, (stars, marks.label, flag))) or "cleared"
