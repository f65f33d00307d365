import re
import tempfile
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from bridge.culling.verdict import Tier
from bridge.errors import PhotoError
from bridge.sidecars.marks import COLOURS, Marks
from bridge.sidecars.xmp.packet import Document, xml_safe
from tests.support.sidecars import (
    IMPORTED,
    add,
    array,
    block,
    change,
    contents,
    cull,
    facts,
    packet,
    photo,
    set_colours,
    shown,
    state,
    undo,
    values,
)

words = st.lists(st.sampled_from(["vows", "beach", "Topics", "Keep", "花"]), unique=True, max_size=3)
paths = st.lists(st.sampled_from(["Topics|beach", "Topics|cake", "vows", "A|B|C"]), unique=True, max_size=2)


@st.composite
def sidecars(draw):
    rating = draw(st.sampled_from(["", IMPORTED, *(f'xmp:Rating="{n}"' for n in (-1, 0, 1, 4))]))
    label = draw(st.sampled_from(["", 'xmp:Label=""', 'xmp:Label="Rot"', 'xmp:Label="Mine"']))
    flag = draw(st.sampled_from(["", 'xmpDM:pick="0"', 'xmpDM:pick="-1" xmpDM:good="false"']))
    flat, tree = draw(words), draw(paths)
    body = (array("dc:subject", *flat) if flat else "") + (array("lr:hierarchicalSubject", *tree) if tree else "")
    before = draw(
        st.sampled_from(["", block(body='<odd:a rdf:parseType="Resource"><xmp:Rating>2</xmp:Rating></odd:a>')])
    )
    return packet(f"{rating} {label} {flag}", body, before)


runs = st.fixed_dictionaries(
    {
        "tier": st.sampled_from(Tier),
        "keywords": paths,
        "settings": st.fixed_dictionaries(
            {
                "flags": st.booleans(),
                "keywords": st.booleans(),
                "editor": st.sampled_from(["both", "both", "lightroom", "darktable"]),
                "labels": st.sampled_from([{}, {"keep": "none"}]),
            }
        ),
    }
)
starts = st.dictionaries(st.sampled_from(["a.xmp", "a.CR2.xmp", "a.JPG.xmp"]), sidecars())


NO_OPINIONS = {("Rating", "0"), ("Rating", "1"), ("pick", "0"), ("Label", "")}  # the 1 is darktable's
NAMES = ["a.xmp", "a.CR2.xmp", "a.JPG.xmp"]


def shoot(folder, start):
    for name, text in start.items():
        (folder / name).write_text(text, "utf-8")
    return [photo(folder / "a.CR2"), photo(folder / "a.JPG")]


@settings(max_examples=60)
@given(starts, st.lists(runs, min_size=1, max_size=4), st.booleans())
def test_any_runs_keep_their_opinions_settle_at_once_and_undo_wholly(start, history, journal):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files, stored_journal = shoot(folder, start), None
        before, theirs = contents(folder), state(files)
        rated = [
            stars
            for stars in (1, 4)
            for text in start.values()
            if f'xmp:Rating="{stars}"' in text.replace(IMPORTED, "")
        ]
        assert theirs.marks.stars in (rated or [None])
        for run in history:
            done = cull(files, stored_journal=stored_journal, **run)
            stored_journal = done.stored_journal if journal else None
            assert not done.problems and not done.state.corrected
            assert not cull(files, stored_journal=stored_journal, **run).changes
            assert state(files).marks == theirs.marks
            for name, text in start.items():
                lost = facts(text.encode()) - facts((folder / name).read_bytes())
                assert {(path[0].split("}")[1], text) for path, text in lost} <= NO_OPINIONS
        undo(files, stored_journal)
        after = contents(folder)
        assert after.keys() == before.keys()
        assert after == before if journal else all(facts(after[name]) == facts(before[name]) for name in start)


@given(starts, runs, st.sampled_from(["a.xmp", "a.CR2.xmp"]), st.integers(-1, 5), st.lists(runs, max_size=3))
def test_a_rating_that_they_changed_stays(start, first, name, stars, history):
    with tempfile.TemporaryDirectory() as folder:
        files, sidecar = shoot(Path(folder), start), Path(folder, name)
        cull(files, **first | {"settings": {}})
        text = sidecar.read_text("utf-8")
        put_back = stars == 1 and "import_timestamp" in text and not values(sidecar, "colorlabels")
        if values(sidecar, "Rating").count(str(stars)) or "odd:a" in text or put_back:
            return
        change(sidecar, "xmp:Rating", stars)
        for run in history:
            cull(files, **run)
            assert values(sidecar, "Rating") == [str(stars)]
        undo(files)
        assert values(sidecar, "Rating") == [str(stars)]


@given(starts, runs, st.sampled_from(["Blue", "Lila", "To print"]), st.lists(runs, min_size=1, max_size=3))
def test_a_label_that_they_changed_stays(start, first, label, history):
    with tempfile.TemporaryDirectory() as folder:
        files, sidecar = shoot(Path(folder), start), Path(folder, "a.xmp")
        cull(files, **first | {"settings": {}})
        change(sidecar, "xmp:Label", label)
        for run in history:
            cull(files, **run)
            assert values(sidecar, "Label") == [label]
        undo(files)
        assert values(sidecar, "Label") == [label]


edits = st.one_of(
    st.tuples(st.just(change), st.just("xmp:Rating"), st.integers(-1, 5)),
    st.tuples(st.just(change), st.just("xmp:Label"), st.sampled_from([None, "Blue", "Green"])),
    st.tuples(st.just(change), st.just("photoshop:City"), st.sampled_from([None, "Oslo"])),
    st.tuples(st.just(set_colours), st.integers(0, 4)),
    st.tuples(st.just(add), st.sampled_from(["<odd:mask>1</odd:mask>", "<!-- a note -->"])),
)
steps = st.one_of(
    runs,
    runs,
    st.tuples(st.sampled_from(NAMES), edits),
    st.builds(dict, decided=st.builds(Marks, st.integers(0, 5))),
    st.sampled_from(["rename", "rate the JPEG", "again"]),
)


@settings(max_examples=40)
@given(starts, st.lists(steps, min_size=2, max_size=7))
@example({}, ["rate the JPEG", "again", "rename"])
def test_the_journals_shortcuts_change_no_result_and_undo_keeps_their_edits(start, history):
    """One folder is culled with the whole journal, and its twin without the parts that only save time."""

    def slow(stored_journal):
        return stored_journal | {
            "key": "",
            "entries": {path: entry | {"disposable": False} for path, entry in stored_journal["entries"].items()},
        }

    def play(folder, recall):
        folder.mkdir(parents=True)
        files, last = shoot(folder, start), {}
        done = cull(files)
        for step in [*history, "again"]:
            if step == "rename":
                folder = folder.rename(f"{folder}x")
                files = [folder / file.name for file in files]
            elif step == "rate the JPEG":
                photo(files[1], xmp=packet('xmp:Rating="2"', array("dc:subject", "cake")).encode())
            elif isinstance(step, tuple):
                name, (edit, *arguments) = step
                edit(folder / name, *arguments)
            else:
                last = last | {"decided": None} if step == "again" else step
                done = cull(files, stored_journal=recall(done.stored_journal), **last)
                yield done.state, shown(done), sidecars_in(folder)
        masks = {name: data.count(b"<odd:mask>") + data.count(b"<!--") for name, data in sidecars_in(folder).items()}
        undo(files, recall(done.stored_journal))
        yield (left := sidecars_in(folder))
        for name, count in masks.items():
            data = left.get(name, b"")
            assert data.count(b"<odd:mask>") + data.count(b"<!--") == count and b"urn:cullbridge" not in data

    def sidecars_in(folder):
        record = rb'cullbridge:Record="[^"]*"'  # it holds the times of their choices
        return {name: re.sub(record, b"", data) for name, data in contents(folder).items() if name in NAMES}

    with tempfile.TemporaryDirectory() as name:
        assert list(play(Path(name, "a"), lambda stored_journal: stored_journal)) == list(play(Path(name, "b"), slow))


@given(starts, st.lists(st.builds(Marks, st.integers(0, 5), st.sampled_from(COLOURS)), min_size=1, max_size=3))
def test_withdrawn_decisions_leave_no_trace(start, decisions):
    with tempfile.TemporaryDirectory() as name:
        files = shoot(Path(name), start)
        before, done = contents(Path(name)), cull(files)
        first = shown(done)
        for decided in decisions:
            done = cull(files, stored_journal=done.stored_journal, decided=decided)
            assert (shown(done).stars, shown(done).label) == (decided.stars, decided.label)
        done = cull(files, stored_journal=done.stored_journal, withdraw=True)
        assert shown(done) == first
        undo(files, done.stored_journal)
        assert contents(Path(name)) == before


PROPERTIES = {
    "xmp:Rating": st.sampled_from([None, "0", "4"]),
    "xmp:Label": st.sampled_from([None, "", "Rot"]),
    "dc:subject": st.one_of(st.none(), words),
    "cullbridge:Rank": st.sampled_from([None, "1"]),
}
changes = st.one_of(*(st.tuples(st.just(name), value) for name, value in PROPERTIES.items()))


@settings(max_examples=150)
@given(sidecars(), st.sampled_from(["", block('xmp:Rating="3"', "<xmp:Label>Mine</xmp:Label>")]), st.lists(changes))
def test_a_packet_says_what_was_set_and_keeps_the_rest(text, second, changes):
    data = text.replace("</rdf:RDF>", second + "</rdf:RDF>").encode()
    document = Document(data)
    first = {name: document.get(name) for name in PROPERTIES}
    for name, value in changes:
        was, _ = document.get(name), document.digest()
        document.set(name, value)
        saved = Document(bytes(document))
        assert document.digest() == saved.digest()
        assert [document.get(name) for name in PROPERTIES] == [saved.get(name) for name in PROPERTIES]
        if isinstance(value, str) and value != was:  # an editor may read any of its copies
            copies = facts(bytes(document))
            assert {text for path, text in copies if path[0].endswith("}" + name.split(":")[1])} == {value}
        assert sorted(saved.get(name)) == sorted(value) if isinstance(value, list) else saved.get(name) == value
    differ = [
        name
        for name in first
        if first[name] != document.get(name) and {str(first[name]), str(document.get(name))} != {"None", "[]"}
    ]
    assert document.changed() == bool(differ)
    touched = {name.split(":")[1] for name, _ in changes}
    assert {path[0].split("}")[1] for path, _ in facts(data) - facts(bytes(document))} <= touched


@given(st.text(), st.lists(st.text(min_size=1).map(xml_safe), unique=True))
def test_any_text_survives_saving(text, items):
    document = Document()
    document.set("xmp:Label", text)
    document.set("dc:subject", items)
    again = document.copy()
    assert (again.get("xmp:Label"), again.get("dc:subject")) == (xml_safe(text), items)


@given(sidecars(), st.integers(0, 900), st.integers(0, 30), st.binary(max_size=4))
def test_damaged_bytes_are_read_or_refused(text, start, length, noise):
    data = text.encode()
    try:
        document = Document(data[:start] + noise + data[start + length :])
    except PhotoError as error:
        assert str(error).startswith("it ")
    else:
        assert document.copy().digest() == document.digest()
