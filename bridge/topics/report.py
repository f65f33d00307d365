"""One HTML file that shows an archive's topics on contact sheets, and needs nothing else."""

import base64
import os
from collections.abc import Iterable
from pathlib import Path

import jinja2

from bridge.errors import CullbridgeError, PhotoError
from bridge.library import Session, Stage
from bridge.topics.archive import Archive

MOST_TOPICS = 150
_SHEET = 18
_RARE = 24
_LABELS = 30
_EDGE = 240


def check_target(path: Path) -> None:
    """A slip on the command line must not put the report over a photo."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise CullbridgeError(f"the report's name must end in .html, and {path.name} does not")
    if not path.parent.is_dir():
        raise CullbridgeError(f"cannot save the report: the folder {path.parent} does not exist")


def write_report(session: Session, archive: Archive, title: str, path: Path) -> None:
    survey = archive.survey
    sheets = [(topic, _sheet(topic.photos[: topic.moments].tolist())) for topic in survey.topics[:MOST_TOPICS]]
    rare = survey.rare(_RARE)
    templates = jinja2.Environment(loader=jinja2.PackageLoader("bridge.topics"), autoescape=True, trim_blocks=True)
    page = templates.get_template("report.html").render(
        title=title,
        survey=survey,
        sheets=sheets,
        rare=rare,
        frequencies=survey.frequencies()[:_LABELS],
        name=lambda row: os.path.basename(archive.captures[row].path),
        pictures=_thumbnails(session, archive, {*rare, *(row for _, rows in sheets for row in rows)}),
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _sheet(rows: list[int]) -> list[int]:
    """Evenly from the exemplar to the fringe: the most typical photos alone would flatter a topic."""
    return rows if len(rows) <= _SHEET else [rows[step * len(rows) // _SHEET] for step in range(_SHEET)]


def _thumbnails(session: Session, archive: Archive, rows: Iterable[int]) -> dict[int, str]:
    futures = {row: session.executor.submit(thumbnail, _source(archive, row)) for row in rows}
    pictures = {}
    for done, (row, future) in enumerate(futures.items(), 1):
        try:
            pictures[row] = base64.b64encode(future.result()).decode()
        except PhotoError:  # it has gone since its analysis; the sheet shows its name
            pictures[row] = ""
        session.progress(Stage.WRITING, done, len(futures))
    return pictures


def _source(archive: Archive, row: int) -> str:
    capture = archive.captures[row]
    return next(path for path, digest in capture.sources if digest == capture.digest)


def thumbnail(path: str) -> bytes:
    import simplejpeg  # only the workers need the decoders

    from bridge.photos.decode import decode

    return simplejpeg.encode_jpeg(decode(Path(path), _EDGE).fitted(_EDGE), quality=75, colorsubsampling="420")
