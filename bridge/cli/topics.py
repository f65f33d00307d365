"""`cullbridge topics`."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli.options import AsJson, Cluster, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.errors import CullbridgeError
from bridge.library import notices, resolved
from bridge.store.store import Store
from bridge.topics import renames
from bridge.topics.archive import Archive, read_archive, row_of_file
from bridge.topics.days import Day, days
from bridge.topics.keywords import write_keywords
from bridge.topics.report import check_target, write_report
from bridge.topics.survey import Method
from bridge.words import counted

_LISTED = 10


def run(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The archive, with its subfolders.")],
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="Group by content, or by InceptionV3's top five labels.")
    ] = Method.EMBEDDING,
    objects: Annotated[bool, typer.Option("--objects", help="Label with an object detector. It is slow.")] = False,
    as_json: AsJson = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also save contact sheets.")] = None,
    like: Annotated[Path | None, typer.Option(metavar="PHOTO", help="List the photos most like this one.")] = None,
    chapters: Annotated[bool, typer.Option("--chapters", help="List each shoot's chapters and clocks.")] = False,
    rename: Annotated[
        str | None, typer.Option(metavar="OLD=NEW", help="Rename a topic, or with --chapters a chapter.")
    ] = None,
    keywords: Annotated[
        bool | None,
        typer.Option("--keywords/--remove-keywords", help="Put topics in the sidecars, or take them out."),
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Find what an archive is about: its topics, its commonest labels and its rare photos."""
    roots, example = resolved(folders), resolved([like]) if like else []
    if like and (chapters or keywords is not None):
        raise CullbridgeError("--like cannot be combined with --chapters or keywords")
    if rename is not None and "=" not in rename:
        raise CullbridgeError('--rename takes the old name and the new one, as in "reception=The party"')
    if report:
        check_target(report)
    with shown_session(None, workers, cluster) as session:
        archive = read_archive(session, roots + example, method, objects)
        failures, store = list(archive.failures), session.store
        if rename and chapters:
            parts = [part for day in days(session, archive) for part in day.chapters]
            _rename(store, "chapter", [part.photos for part in parts], [part.name for part in parts], rename)
        elif rename:
            names = [topic.name for topic in archive.with_own_names(store).survey.topics]
            _rename(store, "topic", archive.groups(), names, rename)
        archive = archive.with_own_names(store)
        if example:
            _show_like(archive, row_of_file(archive, example[0]), as_json)
        elif chapters:
            _show_chapters(archive, days(session, archive), as_json)
        else:
            _show_topics(archive, as_json)
        if report:
            write_report(session, archive, ", ".join(root.name for root in roots), report)
            say(f"Saved the report as {report}", error=True)
        if keywords is not None:
            changed = 0
            for outcome in write_keywords(session, archive, keywords):
                changed += len(outcome.changes)
                failures += outcome.failures
            say(f"Changed the keywords in {counted(changed, 'sidecar')}.", error=True)
    print_failures(failures, as_json)
    raise typer.Exit(1 if failures else 0)


def _rename(store: Store, kind: renames.Kind, groups: list[list[str]], names: list[str], order: str) -> None:
    old, _, new = order.partition("=")
    numbers = [number for number, name in enumerate(names) if name.casefold() == old.strip().casefold()]
    if not numbers:
        raise CullbridgeError(f'no {kind} is called "{old}"; there are: {"; ".join(names) or "none"}')
    if len(numbers) > 1:
        raise CullbridgeError(f'more than one {kind} is called "{old}"; give the folder of one shoot')
    renames.rename(store, kind, groups, numbers[0], new)


def _row(archive: Archive, row: int) -> dict[str, Any]:
    capture, survey = archive.captures[row], archive.survey
    topic = survey.topics[survey.topic_of[row]]
    return {
        "path": capture.path,
        "topic": topic.name,
        "labels": survey.labels[row],
        "files": capture.files,
        "quality": topic.quality,
        "exemplar": row == topic.exemplar,
        "rarity": round(float(survey.rarity[row]), 3),
    }


def _show_topics(archive: Archive, as_json: bool) -> None:
    captures, survey = archive.captures, archive.survey
    say(f"{counted(len(captures), 'photo')} in {counted(len(survey.topics), 'topic')}.", error=as_json)
    if as_json:
        for row in range(len(captures)):
            print_row(_row(archive, row))
    elif captures:
        width = max(len(topic.name) for topic in survey.topics)
        say()
        say(f"Photos  Quality  {'Topic':{width}}  Exemplar")
        for topic in survey.topics:
            say(f"{len(topic.photos):6}  {topic.quality:7}  {topic.name:{width}}  {captures[topic.exemplar].path}")
        say()
        say("Commonest labels:")
        for label, count in survey.frequencies()[:_LISTED]:
            say(f"{count:6}  {count / len(captures):4.0%}  {label}")
        say()
        say("Rare and unusual:")
        for row in survey.rare(_LISTED):
            say(f"  {captures[row].path}  ({', '.join(survey.labels[row])})")


def _show_like(archive: Archive, example: int, as_json: bool) -> None:
    for row, similarity in archive.survey.like(example, 2 * _LISTED):
        if as_json:
            print_row(_row(archive, row) | {"similarity": round(similarity, 3)})
        else:
            say(f"{similarity:5.2f}  {archive.captures[row].path}")


def _show_chapters(archive: Archive, shoots: Iterable[Day], as_json: bool) -> None:
    for shoot, day in enumerate(shoots, 1):
        if as_json:
            for number, chapter in enumerate(day.chapters, 1):
                for row in map(archive.captures.row_of.__getitem__, chapter.photos):
                    offset = day.offsets.get(archive.captures[row].id, 0)
                    place = {"shoot": shoot, "chapter": number, "chapter_name": chapter.name, "clock_offset": offset}
                    print_row(_row(archive, row) | place)
            continue
        say(f"Shoot {shoot}")
        captures = archive.captures
        clocks = sorted({(captures[captures.row_of[id]].camera, offset) for id, offset in day.offsets.items()})
        if len(clocks) > 1 or any(offset for _, offset in clocks):
            for camera, offset in clocks:
                moved = f": clock moved by {offset:+.0f} seconds" if offset else ""
                moved += f" (about {notices.duration(offset)})" if abs(offset) > 100 else ""
                say(f"  Camera {camera or 'without a name'}{moved}")
        for name, start, photos in day.chapters:
            time = "no time" if start is None else f"{datetime(1970, 1, 1) + timedelta(seconds=start):%Y-%m-%d %H:%M}"
            say(f"  {time}  {counted(len(photos), 'photo'):>12}  {name}")
