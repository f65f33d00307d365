"""Recognition from end to end, with the real models in this process."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from bridge import library
from bridge.cli import app, progress
from bridge.folders import weights_folder
from bridge.inference.manifest import manifest
from bridge.library import CullOptions, Session
from bridge.people.choices import PeopleChoices
from bridge.settings import load
from bridge.store.people import PeopleStore
from bridge.store.store import Store
from tests.support import people
from tests.support.shoots import rate, snapshot

REGION = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#"><mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList>
<rdf:Bag><rdf:li><rdf:Description mwg-rs:Name="{}" mwg-rs:Type="Face">
<mwg-rs:Area stArea:x="{}" stArea:y="{}" stArea:w="0.15" stArea:h="0.2" stArea:unit="normalized"/>
</rdf:Description></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"""


@contextmanager
def in_this_process(settings=None, *_):
    with Store() as store, ThreadPoolExecutor(1) as executor:
        yield Session(settings or load(), store, executor, 1)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """A shoot, and a home that has its features."""
    home, folder = tmp_path_factory.mktemp("home"), people.party(tmp_path_factory.mktemp("party").resolve())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(home))
        with in_this_process() as session:
            list(library.cull(session, [folder], CullOptions(dry_run=True)))
    return home, folder


@pytest.fixture
def folder(analysed, home, tmp_path):
    shutil.copytree(analysed[0], home, dirs_exist_ok=True)
    return shutil.copytree(analysed[1], tmp_path.resolve() / "party")


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr(progress, "open_session", in_this_process)

    def run(*arguments, status=0):
        ended = app.run(list(map(str, arguments)))
        said = capsys.readouterr()
        assert ended == status, said.err
        return list(map(json.loads, said.out.splitlines())) if "--json" in arguments else said.out + said.err

    return run


def cast(rows):
    """For each letter of the files' names, the one identity that its faces have."""
    found = {
        (letter, face["identity"])
        for row in rows
        for letter, face in zip(Path(row["path"]).stem[1:], row["faces"], strict=True)
    }
    assert len(found) == len(dict(found))
    return dict(found)


def test_it_is_off_until_asked_for_and_then_kept_up(run, folder):
    assert set(cast(run("cull", folder, "--dry-run", "--json")).values()) == {None}
    before = snapshot(folder)
    rows = run("people", folder, "--json")
    who = cast(rows)
    assert len(set(who.values()) - {None}) == 4 and snapshot(folder) == before
    assert {one["identity"] for row in rows for one in row["people"] if one["key"]} == {who["a"], who["b"]}

    assert cast(run("cull", folder, "--json")) == who
    assert not any(who["a"].encode() in data for data, _ in snapshot(folder).values())
    new = people.photo(folder, 8, "ce")
    with in_this_process() as session:
        (arrived,) = (
            one.photo for one in library.add_files(session, folder, [new]) if one.photo.capture.path == str(new)
        )
    known, stranger = (face.identity for face in arrived.verdict.faces)
    assert known == who["c"] and stranger not in {None, *who.values()}
    assert cast(run("cull", folder, "--json")) == who | {"e": stranger}


def test_missing_weights_say_where_to_get_them_and_switch_nothing_on(run, folder, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise httpx.ConnectError("no network")

    weights, elsewhere = manifest()["recogniser"], tmp_path / "weights"
    left_out = shutil.ignore_patterns("*.lock", weights.file)
    shutil.copytree(
        weights_folder(), elsewhere, ignore=left_out, copy_function=lambda old, new: Path(new).symlink_to(old)
    )
    monkeypatch.setenv("CULLBRIDGE_MODELS", str(elsewhere))
    monkeypatch.setattr(httpx, "stream", offline)
    said = run("people", folder, status=2)
    assert "davisking/dlib-models" in said and str(elsewhere / weights.file) in said
    assert set(cast(run("cull", folder, "--json")).values()) == {None}


def test_choices_outlast_the_database_and_new_photos_join_them(run, folder, home):
    who = cast(run("people", folder, "--json"))
    run("people", folder, "--name", f"{who['c'][:6]}=Zoë <b>", "--key", "zoë <B>", "--hide", who["b"])
    said = run("people", folder, "--merge", f"{who['d']},Zoë <b>")
    assert said.startswith("2 people") and "of 3  Zoë <b> (key)" in said

    for file in home.glob("cullbridge.db*"):
        file.unlink()
    people.photo(folder, 8, "db")
    assert cast(run("cull", folder, "--json")) == who | {"b": None, "c": who["d"]}
    assert "of 4  Zoë <b> (key)" in run("people", folder)


def test_a_mistake_in_one_choice_changes_nothing(run, folder):
    who = cast(run("people", folder, "--json"))
    before = run("people", folder)
    for wrong, cause in (
        (["--hide", "nobody"], "nobody here"),
        (["--name", f"{who['b']}=ANNA"], "already named"),
        (["--name", f"{who['b']}=A|B"], "cannot hold"),
        (["--name", "Anna"], "WHO=NAME"),
        (["--merge", who["b"]], "at least two"),
        (["--forget"], "combined"),
    ):
        assert cause in run("people", folder, "--name", f"{who['a']}=Anna", *wrong, status=2)
    assert run("people", folder) == before


def test_a_split_lasts_and_a_merge_leaves_nobody_twice_in_a_photo(run, folder):
    rows = run("people", folder, "--json")
    who, ids = cast(rows), {Path(row["path"]).stem: row["id"] for row in rows}
    with Store() as store, store.transaction():
        other = PeopleChoices(store, rows[0]["shoot"]).split(who["a"], {ids["2a"]})
    rows = run("people", folder, "--merge", f"{who['b']},{who['c']}", "--json")
    found = {Path(row["path"]).stem: [face["identity"] for face in row["faces"]] for row in rows}
    assert (found["2a"], found["6c"], found["3abc"]) == ([other], [who["b"]], [who["a"], who["b"], None])


def test_the_summary_says_who_is_missing_and_a_quota_can_keep_the_best_of_each(run, folder):
    assert "first find the people" in run("cull", folder, "--keep", "1/person", status=2)
    who = cast(run("people", folder, "--json"))
    run("people", folder, "--name", f"{who['d']}=Grandmother")
    best = {Path(row["path"]).stem for row in run("people", folder, "--best", "1", "--json")}
    assert best == {"2a", "4b", "6c", "7d"}
    rows = run("cull", folder, "--keep", "1/person", "--json")
    assert {Path(row["path"]).stem for row in rows if row["bucket"] == "keep"} == best

    assert "Everyone is in a keeper." in run("cull", folder)
    rate(folder / "7d.jpg.xmp", 1)
    assert "No keeper shows Grandmother" in run("cull", folder)
    assert "Grandmother (no keeper)" in run("people", folder)


def test_names_come_from_other_programs_and_go_to_sidecars_on_request(run, folder):
    rows = {Path(row["path"]).stem: row for row in run("cull", folder, "--dry-run", "--json")}
    left, top, right, bottom = rows["1ba"]["faces"][1]["box"]
    (folder / "1ba.jpg.xmp").write_text(REGION.format("Anna", (left + right) / 2, (top + bottom) / 2), "utf-8")
    run("cull", folder)
    rows = run("people", folder, "--json")
    who = cast(rows)
    assert {(one["identity"], one["name"]) for row in rows for one in row["people"] if one["name"]} == {
        (who["a"], "Anna")
    }

    def holding(text):
        return {file.name[:-8] for file in folder.glob("*.xmp") if text in file.read_text("utf-8")}

    run("people", folder, "--name", f"{who['c']}=Cy & Co")
    assert holding("Anna") == {"1ba"} and not holding("Cy ")
    run("people", folder, "--write-names")
    run("cull", folder, "--recull")
    assert holding('Name="Anna"') | holding(">Anna</mwg-rs:Name") == {"0ab", "1ba", "2a", "3abc", "5ab"}
    assert holding("People|Cy &amp; Co") == {"3abc", "6c"}
    run("people", folder, "--name", "Cy & Co=", "--name", "Anna=Ann", "--write-names")
    assert not holding("Cy ") and "1ba" in holding("Anna") and "2a" in holding("People|Ann<") - holding("Anna")


@pytest.mark.parametrize("named", [False, True])
def test_forgetting_leaves_no_vector_or_name_in_the_home(run, folder, home, named):
    run("cull", folder)
    rows = run("people", folder, "--json")
    run("people", folder, "--name", f"{cast(rows)['a']}=Annabel")
    with Store() as store:
        found = PeopleStore(store).faces(row["id"] for row in rows)
    secrets = [b"Annabel", *(vector.tobytes()[:24] for one in found.values() for vector in one.faces["vector"])]

    def left():
        everything = b"".join(data for data, _ in snapshot(home).values())
        return [secret for secret in secrets if secret in everything]

    assert left() == secrets
    with Store() as daemons:  # an open connection keeps the database's log from being deleted
        assert "1 shoot" in run("people", *[folder] * named, "--forget")
        assert not left()
        assert not any(face.identity for one in daemons.photos.in_shoot(rows[0]["shoot"]) for face in one.verdict.faces)
    assert set(cast(run("cull", folder, "--json")).values()) == {None}


def test_forgetting_one_shoot_leaves_another(run, folder, tmp_path):
    other = people.photo(tmp_path.resolve() / "other", 0, "e", start=10**6).parent
    who = cast(run("people", folder, other, "--json"))
    run("people", folder, other, "--name", f"{who['e']}=Eve")
    run("people", folder, "--forget")
    assert cast(run("cull", folder, other, "--dry-run", "--json")) == dict.fromkeys("abcd") | {"e": who["e"]}
    assert "Eve" in run("people", other)
