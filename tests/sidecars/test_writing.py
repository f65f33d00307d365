import time

import pytest

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import Identity, state_of
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from tests.support import needs
from tests.support.sidecars import (
    applied,
    array,
    block,
    contents,
    cull,
    facts,
    listed,
    packet,
    photo,
    stored,
    undo,
    values,
    verdict,
)


@pytest.mark.parametrize(
    ("tier", "stars", "label", "number"),
    [
        (Tier.OUTSTANDING, "5", "Green", "2"),
        (Tier.KEEP, "4", "Green", "2"),
        (Tier.LIKELY, "3", "Yellow", "1"),
        (Tier.UNLIKELY, "2", "Yellow", "1"),
        (Tier.REJECT, "1", "Red", "0"),
    ],
)
def test_each_editor_gets_its_dialect(raw, tier, stars, label, number):
    cull(raw.files, tier)
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == [stars]
    assert (values(raw.lightroom, "Label"), values(raw.lightroom, "LabelColor")) == ([label], [label.lower()])
    assert (values(raw.darktable, "colorlabels"), values(raw.darktable, "Label")) == ([number], [])
    assert listed(raw.file.parent)["p"]["verdict"]["bucket"] == tier.bucket
    assert values(raw.lightroom, "SidecarForExtension") == ["CR2"]
    assert not values(raw.lightroom, "pick") + values(raw.lightroom, "subject")


@pytest.mark.parametrize(
    ("editor", "names", "sidecars"),
    [
        ("both", ["a.CR2", "a.JPG"], {"a.xmp", "a.CR2.xmp", "a.JPG.xmp"}),
        ("both", ["a.dng"], {"a.dng.xmp"}),
        ("darktable", ["a.CR2", "a.JPG"], {"a.CR2.xmp", "a.JPG.xmp"}),
        ("lightroom", ["a.JPG", "a.CR2"], {"a.xmp"}),
        ("lightroom", ["a.JPG"], {"a.JPG.xmp"}),
    ],
)
def test_which_sidecars_are_written(tmp_path, editor, names, sidecars):
    cull([photo(tmp_path / name) for name in names], settings={"editor": editor})
    assert {path.name for path in tmp_path.glob("*.xmp")} == sidecars


def test_the_mapping_is_configurable_and_can_be_changed_back(raw):
    settings = {"stars": {"reject": 0}, "labels": {"reject": "Purple"}, "label_names": {"purple": "Weg"}}
    cull(raw.files, Tier.REJECT, settings=settings | {"flags": True, "keywords": True})
    names = ("Rating", "Label", "LabelColor", "pick", "good", "hierarchicalSubject")
    assert [values(raw.lightroom, name)[0] for name in names] == [
        "0",
        "Weg",
        "purple",
        "-1",
        "False",
        "Cullbridge|Reject",
    ]
    assert values(raw.darktable, "Rating") == ["-1"]
    cull(raw.files, Tier.REJECT, settings={"labels": {"reject": "none"}})
    assert [values(raw.lightroom, name) for name in names] == [["1"], [], [], [], [], []]
    assert values(raw.darktable, "Rating") == ["1"]


def test_real_sidecars_lose_nothing_and_come_back_byte_for_byte(tmp_path):
    samples = sorted(needs.shared("xmp").glob("*/*.xmp"))
    assert len(samples) == 38
    for number, sample in enumerate(samples):
        data = sample.read_bytes()
        folder = tmp_path / str(number)
        kind = next(iter(values(sample, "SidecarForExtension")), "CR2")
        files, sidecars = [photo(folder / f"a.{kind}")], [folder / "a.xmp", folder / f"a.{kind}.xmp"]
        for sidecar in sidecars:
            sidecar.write_bytes(data)
        settings = {"flags": True, "keywords": True}
        done = cull(files, settings=settings)
        assert len(done.changes) == 2 and not done.problems, sample
        for sidecar in sidecars:
            lost = {(path[0].split("}")[1], text) for path, text in facts(data) - facts(sidecar.read_bytes())}
            assert lost <= {("Rating", "0"), ("pick", "0"), ("Label", "")}, sample
            assert len(values(sidecar, "Rating")) == len(values(sample, "Rating") or "1")
        assert not cull(files, settings=settings).changes, sample
        undo(files, done.stored_journal)
        assert [sidecar.read_bytes() for sidecar in sidecars] == [data, data], sample
        cull(files, settings=settings)
        undo(files)  # the database is lost
        assert facts(sidecars[0].read_bytes()) == facts(sidecars[1].read_bytes()) == facts(data), sample


@pytest.mark.parametrize(("found", "expected"), [("0", "4"), ("2", "2")])
def test_a_rating_in_the_second_of_three_blocks(raw, found, expected):
    other = block(body="<odd:thing>kept</odd:thing>")
    raw.lightroom.write_text(packet(body=f"<xmp:Rating>{found}</xmp:Rating>", before=other, after=block()))
    cull(raw.files)
    assert values(raw.lightroom, "Rating") == [expected]
    assert f"<xmp:Rating>{expected}</xmp:Rating>" in raw.lightroom.read_text("utf-8")
    assert values(raw.lightroom, "thing") == ["kept"]


@pytest.mark.parametrize("owner", [None, "NEF", "MOV"])
def test_files_of_one_name_do_not_share_a_verdict(tmp_path, owner):
    canon, nikon = photo(tmp_path / "a.CR2"), photo(tmp_path / "a.NEF")
    (tmp_path / "a.MOV").write_bytes(b"film")
    (tmp_path / "a.xmp").write_text(packet(f'photoshop:SidecarForExtension="{owner}"' if owner else ""))
    cull([nikon], Tier.KEEP)
    cull([canon], Tier.REJECT)
    assert values(tmp_path / "a.xmp", "Rating") == (["4"] if owner == "NEF" else [])
    assert [values(tmp_path / name, "Rating") for name in ("a.NEF.xmp", "a.CR2.xmp")] == [["4"], ["1"]]


def test_an_existing_name_is_reused(raw, tmp_path):
    for name in ("a.XMP", "a.cr2.xmp"):
        (tmp_path / name).write_text(packet())
    cull(raw.files)
    assert set(contents(tmp_path)) == {"a.CR2", "a.XMP", "a.cr2.xmp", "cullbridge.jsonl"}
    assert values(tmp_path / "a.XMP", "Rating") == values(tmp_path / "a.cr2.xmp", "Rating") == ["4"]


def test_a_second_run_touches_nothing_with_or_without_the_journal(raw):
    done = cull(raw.files)
    times = [path.stat().st_mtime_ns for path in (raw.file, raw.lightroom, raw.darktable)]
    assert not cull(raw.files, stored_journal=done.stored_journal).changes and not cull(raw.files).changes
    assert times == [path.stat().st_mtime_ns for path in (raw.file, raw.lightroom, raw.darktable)]
    assert state_of(stored(done.stored_journal)) == done.state


def test_is_current_sees_each_kind_of_change(tmp_path):
    files = [photo(tmp_path / "a.jpg")]
    stored_journal, writer = stored(cull(files).stored_journal), Writer(SidecarSettings())
    assert writer.is_current(files, verdict(), stored_journal)
    assert writer.is_current(files, verdict(rank=2), stored_journal)
    assert not writer.is_current(files, verdict(Tier.LIKELY), stored_journal)
    assert not writer.is_current(files, verdict(), stored_journal, keywords=["beach"])
    assert not Writer(SidecarSettings(flags=True)).is_current(files, verdict(), stored_journal)
    (tmp_path / "a.XMP").write_text(packet('xmp:Rating="2"'))
    assert not writer.is_current(files, verdict(), stored_journal)


def test_a_plan_writes_nothing(raw, tmp_path):
    plan = Writer(SidecarSettings()).plan(raw.files, verdict(), None)
    assert [(change.action, change.summary) for change in plan.changes] == [("create", "4 stars, green")] * 2
    assert list(tmp_path.iterdir()) == [raw.file]


def test_a_new_sidecar_repeats_what_it_would_hide_and_follows_it(raw):
    rights = array("dc:rights", "© Studio", kind="Alt")
    raw.lightroom.write_text(packet(body=array("dc:subject", "vows") + rights), "utf-8")
    cull(raw.files)
    assert (values(raw.darktable, "subject"), values(raw.darktable, "rights")) == (["vows"], ["© Studio"])
    raw.lightroom.write_text(raw.lightroom.read_text("utf-8").replace("vows", "rings"), "utf-8")
    cull(raw.files)
    assert (values(raw.darktable, "subject"), values(raw.darktable, "Rating")) == (["rings"], ["4"])
    undo(raw.files)
    assert not raw.darktable.exists()


def test_our_keywords_do_not_hide_flat_ones_from_darktable(raw):
    raw.darktable.write_text(packet(body=array("dc:subject", "vows", "beach", kind="Seq")))
    cull(raw.files, keywords=["Topics|beach"])
    assert values(raw.darktable, "hierarchicalSubject") == ["vows", "beach", "Topics|beach"]
    cull(raw.files, keywords=["Topics|cake"])
    assert values(raw.darktable, "subject") == ["vows", "beach", "Topics", "cake"]
    undo(raw.files)
    assert (values(raw.darktable, "subject"), values(raw.darktable, "hierarchicalSubject")) == (["vows", "beach"], [])


def test_keywords_alone_leave_the_marks_as_they_are(raw, tmp_path):
    def tag(keyword):
        with Writer(SidecarSettings()) as writer:
            return writer.apply(writer.plan(raw.files, None, None, [keyword]))

    assert not tag("Topics|beach").state.culled
    assert (values(raw.darktable, "Rating"), values(raw.darktable, "hierarchicalSubject")) == ([], ["Topics|beach"])
    cull(raw.files)
    assert tag("Topics|cake").state.culled and values(raw.darktable, "Rating") == ["4"]
    undo(raw.files)
    assert list(tmp_path.iterdir()) == [raw.file]


def test_any_text_stays_text(raw):
    reason = 'softer than <a href="x">&amp; 花嫁\x01\udcff'
    with Writer(SidecarSettings()) as writer:
        applied(writer, writer.plan(raw.files, verdict(reasons=[reason + "\n"]), None, [reason]))
        assert not writer.plan(raw.files, verdict(), None, [reason]).changes
    assert values(raw.darktable, "subject") == [reason[:-2] + "\ufffd\ufffd"]
    assert listed(raw.file.parent)["p"]["verdict"]["reasons"] == [reason + "\n"]


def test_a_plan_copied_from_a_like_photo_is_the_one_that_would_have_been_worked_out(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 10**18 + 1)
    photos = {
        Identity(f"id{number}", (f"raw{number}", "jpeg"), number + 0.25): [
            photo(tmp_path / f"{number}.{ending}") for ending in ("CR2", "JPG")
        ]
        for number in range(3)
    }
    journals = dict.fromkeys(photos)
    for tier, asked in [
        (Tier.KEEP, {}),
        (Tier.LIKELY, {}),
        (Tier.KEEP, {"decided": Marks(2, "")}),
        (Tier.KEEP, {"withdraw": True}),
    ]:
        writer, plans = Writer(SidecarSettings()), []
        for identity, files in photos.items():
            arguments = files, verdict(tier), stored(journals[identity])
            plans.append(plan := writer.plan(*arguments, identity=identity, **asked))
            assert plan == Writer(SidecarSettings()).plan(*arguments, identity=identity, **asked)
            journals[identity] = writer.apply(plan).stored_journal
        assert plans[0].stored_journal["history"] is plans[2].stored_journal["history"] and len(plans[2].changes) == 3
    for identity, files in photos.items():
        arguments = files, stored(journals[identity]), False, identity
        plan = writer.plan_undo(*arguments)
        assert plan == Writer(SidecarSettings()).plan_undo(*arguments)
        writer.apply(plan)
    assert not list(tmp_path.glob("*.xmp"))


def test_no_displaced_sidecar_stays_behind_after_many_writes(tmp_path):
    photos = [[photo(tmp_path / f"{number}.CR2")] for number in range(100)]
    for tier in (Tier.KEEP, Tier.REJECT):
        with Writer(SidecarSettings()) as writer:
            for files in photos:
                assert not writer.apply(writer.plan(files, verdict(tier), None)).problems
    assert len(contents(tmp_path)) == 300 and values(tmp_path / "99.xmp", "Rating") == ["1"]
