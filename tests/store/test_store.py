import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import CullbridgeError
from bridge.store import database
from bridge.store.errors import describe
from bridge.store.photos import Capture, Photo
from bridge.store.store import Store


def entry(id, path):
    return Photo(Capture(id, [str(path)], [], "", False, "", None, None, None, ""), "shoot", None)


def fill(folder):
    with Store(folder) as store:
        store.profiles.put("mine", {"bias": 1})
        for number in range(200):
            store.features.put(str(number), {"embedding": bytes(2000)}, {"embedding": "1"})
        store.photos.put([entry("a", "/a.jpg")])
        return store.database.path


@pytest.mark.parametrize("damage", ["header", "middle", "cut", "emptied", "deleted"])
def test_a_damaged_database_is_rebuilt_with_the_photographers_data(tmp_path, damage):
    path = fill(tmp_path)
    data = path.read_bytes()
    spoiled = {"header": b"x" * 100 + data[100:], "middle": data[:8192].ljust(len(data), b"x"), "cut": data[:50_000]}
    path.write_bytes(spoiled.get(damage, b""))
    if damage == "deleted":
        path.unlink()
    with Store(tmp_path) as store:
        store.repairing(lambda: store.features.get(map(str, range(200)), {"embedding": "1"}))
        assert store.profiles.get("mine") == {"bias": 1}
    assert len(list(tmp_path.glob("damaged-*.db"))) == (damage in spoiled)


def test_a_newer_database_is_refused_and_left_alone(tmp_path):
    path = fill(tmp_path)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(CullbridgeError, match="newer Cullbridge"):
        Store(tmp_path)
    assert path.read_bytes() == before


def test_a_migration_runs_once_and_keeps_the_data(tmp_path, monkeypatch):
    fill(tmp_path)
    (tmp_path / "next.sql").write_text("ALTER TABLE photos ADD COLUMN later TEXT;")
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, tmp_path / "next.sql"))
    for _ in range(2):
        with Store(tmp_path) as store:
            assert store.database.run("SELECT id, later FROM photos").fetchall() == [("a", None)]


def test_a_database_of_the_first_format_opens_whole(tmp_path, monkeypatch):
    with monkeypatch.context() as first:
        first.setattr(database, "MIGRATIONS", ("schema.sql",))
        with Store(tmp_path) as store:
            store.database.run("INSERT INTO features VALUES ('a', 'eyes', '1', ?)", b"measured")
            store.database.run("INSERT INTO drafts VALUES ('stacks', 'a', 'basis', '[]')")
            store.database.run("INSERT INTO documents VALUES ('profile', 'mine', ?)", '{"bias": 1}')
            store.photos.put([entry("a", "/a.jpg")])
    with Store(tmp_path) as store:
        assert (store.profiles.get("mine"), store.photos.get("a")) == ({"bias": 1}, {"a": entry("a", "/a.jpg")})


@pytest.mark.parametrize("table", ["features", "drafts", "photos"])
def test_one_changed_bit_costs_only_its_own_row(tmp_path, table):
    with Store(tmp_path) as store:
        store.photos.put([entry("a", "/a.jpg"), entry("b", "/b.jpg")])
        for number, id in enumerate("ab"):
            store.features.put(id, {"eyes": b"features %d" % number}, {"eyes": "1"})
            store.results.put("step", [(id, id, b"drafts %d" % number)])
            store.photos.put_journals({id: {"stars": f"photos {number}"}})
    path = store.database.path
    path.write_bytes(path.read_bytes().replace(f"{table} 0".encode(), f"{table} 8".encode()))

    def read():
        found = store.features.get("ab", {"eyes": "1"}), store.results.get("step", "ab"), store.photos.get("ab")
        return dict(zip(["features", "drafts", "photos"], map(set, found), strict=True))

    with Store(tmp_path) as store:
        assert store.repairing(read) == dict.fromkeys(["features", "drafts", "photos"], frozenset("ab")) | {
            table: {"b"}
        }
        assert store.repairs == (table == "photos")  # a cache's bad row is only a miss


def test_a_database_that_cannot_be_renamed_is_rebuilt_under_another_name(tmp_path, monkeypatch):
    """As on Windows, while another process has it open."""
    first, rename = fill(tmp_path), Path.replace

    def refuse(path, target):
        if path == first:
            raise PermissionError
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", refuse)
    with Store(tmp_path) as daemon, Store(tmp_path) as command:
        command.database.run("UPDATE photos SET capture = 'garbled'")
        assert command.repairing(lambda: command.photos.get("a")) == {}
        command.profiles.put("new", {})
        assert daemon.repairing(lambda: daemon.photos.get("a")) == {}
        assert set(daemon.profiles.all()) == {"mine", "new"} and daemon.database.path != first


def test_a_changed_document_comes_back_from_the_backup(tmp_path):
    path = fill(tmp_path)
    path.write_bytes(path.read_bytes().replace(b'{"bias": 1}', b'{"bias": 9}'))
    with Store(tmp_path) as store:
        assert store.repairing(lambda: store.profiles.get("mine")) == {"bias": 1}


def test_a_full_database_is_named_and_loses_nothing(tmp_path):
    fill(tmp_path)
    with Store(tmp_path) as store:
        store.database.run("PRAGMA max_page_count = 1")
        with pytest.raises(sqlite3.Error) as full:
            store.features.put("big", {"embedding": bytes(100_000)}, {"embedding": "1"})
        assert "disk full" in describe(full.value)
        assert store.features.complete(["7", "big"], {"embedding": "1"}) == {"7"}


def test_stores_that_start_together_number_every_change_once(tmp_path):
    def work(name):
        with Store(tmp_path) as store:
            for number in range(20):
                store.photos.put([entry(f"{name}{number}", "/a.jpg")])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, "abcd"))
    with Store(tmp_path) as store:
        numbers = [photo.change for photo in store.photos.since(0, 100)]
        assert numbers == list(range(store.photos.cursor() - 79, store.photos.cursor() + 1))


@given(st.sets(st.text("a0/._%é\udcff", min_size=1, max_size=5), max_size=8))
def test_a_folder_holds_its_own_paths_and_no_lookalike(tmp_path_factory, names):
    base = tmp_path_factory.mktemp("store")
    paths = {base / f"a{name}" for name in names}
    with Store(base) as store:
        store.ignored.add((path, 0, 0) for path in paths)
        assert store.ignored.under(base / "a") == {str(path) for path in paths if path.is_relative_to(base / "a")}


def test_a_garbled_value_counts_as_damage(tmp_path):
    path = fill(tmp_path)
    path.write_bytes(path.read_bytes().replace(b'{"bias": 1}', b'{"bias"\xff 1}').replace(b'"files":', b'"files";'))
    for job, result in (
        (lambda store: store.photos.get("a"), {}),
        (lambda store: store.profiles.get("mine"), {"bias": 1}),
    ):
        with Store(tmp_path) as store:
            assert store.repairing(partial(job, store)) == result


def test_a_store_follows_a_rebuild_by_another(tmp_path):
    fill(tmp_path)
    with Store(tmp_path) as daemon, Store(tmp_path) as command:
        command.database.run("UPDATE photos SET capture = 'garbled'")
        command.repair()
        command.profiles.put("new", {})
        assert daemon.database.was_replaced()
        daemon.repair()
        assert set(daemon.profiles.all()) == {"mine", "new"}
    assert len(list(tmp_path.glob("*.db"))) == 2  # it was rebuilt only once
