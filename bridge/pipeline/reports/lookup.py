"""What is known of given files, without writing anything but caches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError, PhotoError
from bridge.features import Features
from bridge.photos.scan import is_photo, present
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.cull import cull_shoots
from bridge.pipeline.judge import Scope, prepare
from bridge.pipeline.judging.stacks import Judging
from bridge.pipeline.options import CullOptions
from bridge.pipeline.scan import identify, read_records
from bridge.pipeline.session import Session
from bridge.pipeline.shoots.batches import packed
from bridge.pipeline.shoots.membership import named_shoots
from bridge.store.photos import Capture, Photo

NEIGHBOURS = 40  # files on each side, by name, that an unculled photo is judged beside


def follow(session: Session, paths: Iterable[Path]) -> dict[str, Photo]:
    """By path, the culled photo that each file holds, also after it was copied, renamed or converted."""
    records, _ = read_records(session, present(paths))
    ids = {path: capture.id for capture in identify(session.store, records) for path in capture.files}
    photos = session.store.photos.get(set(ids.values()))
    return {path: photos[id] for path, id in ids.items() if id in photos and photos[id].verdict}


def with_namesakes(session: Session, paths: Sequence[Path]) -> list[Path]:
    """Add the other files of these files' photos: an editor names only the RAW of a RAW+JPEG pair."""
    stems = {(path.parent, path.stem.lower()) for path in paths}
    beside = (path for folder in {path.parent for path in paths} for path in _photos_in(folder))
    records, _ = read_records(session, present(path for path in beside if (path.parent, path.stem.lower()) in stems))
    captures = identify(session.store, records)
    stored = session.store.photos.get(capture.id for capture in captures)
    files = {str(path) for path in paths}
    for capture in captures:
        if not files.isdisjoint(capture.files):
            files.update(capture.files, stored[capture.id].capture.files if capture.id in stored else ())
    return [file.path for file in present(map(Path, sorted(files)))]


def stacked_shots(session: Session, captures: Sequence[Capture]) -> Iterator[list[Shot]]:
    """Analysed photos by stack, as a cull would judge them. Features are loaded one stack at a time."""
    for judging in _prepared(session, captures):
        yield from map(judging.shots, judging.chosen)


def scene_features(session: Session, captures: Sequence[Capture]) -> Iterator[tuple[Capture, Features]]:
    """For each analysed photo, its own scene or that of the frame that stands in for it. It measures any it lacks."""
    if "scene" not in Analyser(session).on_demand:
        raise CullbridgeError("the submodel scene is switched off in the settings")
    for judging in _prepared(session, captures, only={"scene"}):
        yield from judging.closer_features("scene")


def _prepared(session: Session, captures: Sequence[Capture], only: set[str] | None = None) -> Iterator[Judging]:
    """Their shoots, a few at a time."""
    shoots = named_shoots(session, captures).items()
    scopes = [Scope(id, shoot, CullOptions(), as_stacked=bool(only)) for id, shoot in shoots]
    for part in packed(scopes, lambda scope: len(scope.captures)):
        yield from prepare(session, part, only)[0]


def explain(session: Session, path: Path) -> tuple[Photo, list[Photo], bool]:
    """A file's photo, its stack, and whether it has been culled. If not, it is judged now."""
    if (photo := follow(session, [path]).get(str(path))) and photo.verdict:
        stack = session.store.photos.in_stacks([photo.verdict.stack])
        if str(path) not in photo.capture.files:
            photo = replace(photo, capture=replace(photo.capture, files=[str(path)]))
        return photo, stack, True
    beside = present(_photos_in(path.parent))
    place = next((index for index, file in enumerate(beside) if file.path == path), None)
    if place is None:
        raise PhotoError("it is not a kind of photo that Cullbridge reads")
    captures, failures = Analyser(session).files(beside[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1])
    photos = [
        outcome.photo for outcome in cull_shoots(session, named_shoots(session, captures), CullOptions(dry_run=True))
    ]
    for photo in photos:
        if str(path) in photo.capture.files and (verdict := photo.verdict):
            return photo, [mate for mate in photos if mate.verdict and mate.verdict.stack == verdict.stack], False
    raise PhotoError(dict(failures).get(str(path), "it cannot be read"))


def _photos_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if is_photo(path, folder))
