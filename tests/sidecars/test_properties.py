import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.culling.verdict import Tier
from bridge.errors import PhotoError
from bridge.sidecars.marks import COLOURS, Marks
from bridge.sidecars.xmp import Document, xml_safe
from tests.sidecars.kit import IMPORTED, array, block, change, contents, cull, facts, packet, photo, state, undo, values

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
        "recull": st.booleans(),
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


def shoot(folder, start):
    for name, text in start.items():
        (folder / name).write_text(text, "utf-8")
    return [photo(folder / "a.CR2"), photo(folder / "a.JPG")]


@settings(max_examples=120)
@given(starts, st.lists(runs, min_size=1, max_size=4), st.booleans())
def test_any_runs_keep_their_opinions_settle_at_once_and_undo_wholly(start, history, journal):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files, memo = shoot(folder, start), None
        before, theirs = contents(folder), state(files).marks
        for run in history:
            done = cull(files, memo=memo, **run)
            memo = done.memo if journal else None
            assert not done.problems and not done.state.corrected
            assert not cull(files, memo=memo, **run).changes
            assert state(files).marks == theirs
        undo(files, memo)
        after = contents(folder)
        assert after.keys() == before.keys()
        assert after == before if journal else all(facts(after[name]) == facts(before[name]) for name in start)


@given(starts, runs, st.sampled_from(["a.xmp", "a.CR2.xmp"]), st.integers(-1, 5), st.lists(runs, max_size=3))
def test_a_rating_that_they_changed_stays(start, first, name, stars, history):
    with tempfile.TemporaryDirectory() as folder:
        files, sidecar = shoot(Path(folder), start), Path(folder, name)
        cull(files, **first | {"settings": {}})
        if values(sidecar, "Rating").count(str(stars)) or "odd:a" in sidecar.read_text("utf-8"):
            return
        change(sidecar, "xmp:Rating", stars)
        if not state(files).corrected:  # a return to what we replaced
            assert stars in (0, 1)
            return
        for run in history:
            cull(files, **run)
        undo(files)
        assert values(sidecar, "Rating") == [str(stars)]


@given(starts, st.lists(st.builds(Marks, st.integers(0, 5), st.sampled_from(COLOURS)), min_size=1, max_size=3))
def test_withdrawn_decisions_leave_no_trace(start, decisions):
    with tempfile.TemporaryDirectory() as name:
        files = shoot(Path(name), start)
        before, done = contents(Path(name)), cull(files)
        shown = done.shown
        for decided in decisions:
            done = cull(files, memo=done.memo, decided=decided)
            assert (done.shown.stars, done.shown.label) == (decided.stars, decided.label)
        done = cull(files, memo=done.memo, withdraw=True)
        assert done.shown == shown
        undo(files, done.memo)
        assert contents(Path(name)) == before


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
