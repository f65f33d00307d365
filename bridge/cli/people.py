"""`cullbridge people`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.options import AsJson, Workers
from bridge.cli.output import print_row, say
from bridge.cli.progress import shown_session
from bridge.cli.report import print_failures
from bridge.culling.people.best import best_of_each
from bridge.errors import CullbridgeError
from bridge.library import Failure, Session, resolved, result_row
from bridge.people import names
from bridge.people.choices import PeopleChoices, checked_name
from bridge.people.recognition import Recognised, forget, recognise, shoots_under
from bridge.people.roster import Person, roster
from bridge.store.photos import Photo
from bridge.words import counted

_ID_SHOWN = 6


def _people(help: str, metavar: str = "WHO") -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help, default_factory=list, show_default=False)


def run(
    name: Annotated[list[str], _people("Name someone. WHO is an id from the list, or a name.", "WHO=NAME")],
    merge: Annotated[list[str], _people("These are one person.", "WHO,WHO")],
    key: Annotated[list[str], _people("Mark someone as a key person.")],
    hide: Annotated[list[str], _people("Leave someone out of the list and the gallery's count.")],
    folders: Annotated[list[Path] | None, typer.Argument(metavar="DIR", help="Folders, with their subfolders.")] = None,
    as_json: AsJson = False,
    best: Annotated[int | None, typer.Option(min=1, metavar="N", help="List each person's N best frames.")] = None,
    write_names: Annotated[bool, typer.Option("--write-names", help="Save the names in the sidecars.")] = False,
    erase: Annotated[
        bool, typer.Option("--forget", help="Erase face data and names: of DIR, or without it of every shoot.")
    ] = False,
    workers: Workers = None,
) -> None:
    """Switch face recognition on for these shoots, and list who is in them. Face data stays on this computer."""
    if erase:
        if name or merge or key or hide or best or write_names:
            raise CullbridgeError("--forget cannot be combined with other choices")
        with shown_session(workers=workers) as session:
            shoots = shoots_under(session, resolved(folders)) if folders else None
            count = forget(session, shoots)
        said = f"Forgot the faces and names of {counted(count, 'shoot')}. Names saved in sidecars stay there."
        return say(said if count else "Recognition was not on, so there was nothing to forget.", error=as_json)
    if not folders:
        raise CullbridgeError("name a folder: cullbridge people DIR")
    roots, failed, shoots_found = resolved(folders), False, 0
    namings = [_naming(text) for text in name]
    with shown_session(workers=workers) as session:
        if namings or merge or key or hide:
            _choose(session, roots, namings, merge, key, hide)
        for result in recognise(session, roots):
            if isinstance(result, Failure):
                print_failures(failures := [result], as_json)
            else:
                shoots_found += 1
                print_failures(failures := _report(session, result, as_json, best, write_names))
            failed |= bool(failures)
    if not shoots_found and not failed:
        say("Found no photos.", error=as_json)
    raise typer.Exit(int(failed))


def _naming(text: str) -> tuple[str, str]:
    who, equals, name = text.partition("=")
    if not equals:
        raise CullbridgeError(f"cannot read --name {text!r}: write WHO=NAME, such as 3fa2c1=Anna")
    return who, checked_name(name)


def _choose(
    session: Session,
    roots: Sequence[Path],
    namings: list[tuple[str, str]],
    merge: list[str],
    key: list[str],
    hide: list[str],
) -> None:
    """All of them or, after a mistake in one, none."""
    shoots = shoots_under(session, roots)
    with session.store.transaction():
        everyone = [PeopleChoices(session.store, shoot) for shoot in shoots]

        def find(who: str) -> tuple[PeopleChoices, str]:
            found = [(choices, person) for choices in everyone for person in choices.matching(who)]
            if len(found) != 1:
                raise CullbridgeError(f"{'several people here are' if found else 'nobody here is'} known as {who!r}")
            return found[0]

        for several in merge:
            found = [find(who) for who in several.split(",")]
            found[0][0].merge(person for _, person in found)
        for who, name in namings:
            PeopleChoices.name(*find(who), name)
        for who in key:
            PeopleChoices.note(*find(who), key=True, hidden=False)
        for who in hide:
            PeopleChoices.note(*find(who), hidden=True)


def _report(session: Session, result: Recognised, as_json: bool, best: int | None, write_names: bool) -> list[Failure]:
    photos = {outcome.photo.id: outcome.photo for outcome in result.outcomes}
    everyone = {one.id: one for one in roster(session, list(photos.values())) if not one.hidden}
    chosen = best_of_each((photo.verdict for photo in photos.values() if photo.verdict), best or 1)
    folder = os.path.commonpath([os.path.dirname(photo.capture.path) for photo in photos.values()])
    say(f"{len(everyone):,} {'person' if len(everyone) == 1 else 'people'} in {folder}", error=as_json)
    if as_json:
        wanted = {id for ids in chosen.values() for id in ids} if best else photos
        for outcome in result.outcomes:
            if outcome.photo.id in wanted:
                print_row(result_row(outcome, session.settings.sidecars) | _about(outcome.photo, everyone))
    elif everyone:
        say(f"{'Id':8}{'Keepers':>12}  {'Name':24}Best frame{'s' if best else ''}")
        for one in everyone.values():
            ids = chosen.get(one.id) or [one.faces[0].photo]
            files = ", ".join(os.path.relpath(photos[id].capture.path, folder) for id in ids)
            label = " ".join(filter(None, [one.name, "(key)" * one.key, "(no keeper)" * one.missing]))
            say(f"{one.id[:_ID_SHOWN]:8}{f'{one.keepers:,} of {len(one.faces):,}':>12}  {label:23} {files}")
    if absent := sum(one.missing for one in everyone.values()):
        say(f"{absent:,} of them {'has' if absent == 1 else 'have'} no keeper.", error=as_json)
    if not result.culled:
        say("This shoot has not been culled yet: these are the keepers that a cull would choose.", error=as_json)
    elif result.rewritten:
        say(f"Knowing the people changed {counted(result.rewritten, 'sidecar')}.", error=as_json)
    failures = [failure for outcome in result.outcomes for failure in outcome.failures]
    if write_names:
        count, unwritten = names.write(session, [photo.capture for photo in photos.values()])
        say(f"Saved names in the sidecars of {counted(count, 'photo')}.", error=as_json)
        failures += unwritten
    return failures


def _about(photo: Photo, everyone: dict[str, Person]) -> dict[str, object]:
    ids = [face.identity for face in photo.verdict.faces] if photo.verdict else []
    present = [everyone[id] for id in ids if id in everyone]
    return {"people": [{"identity": one.id, "name": one.name or None, "key": one.key} for one in present]}
