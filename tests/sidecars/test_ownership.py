import time

import pytest

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import Marks, PluginReport
from bridge.sidecars.reading import Reader
from tests.support.photo_files import jpeg, raf, rw2, scene, sensor, write
from tests.support.sidecars import IMPORTED, change, cull, embed, packet, photo, set_colours, shown, state, undo, values


@pytest.mark.parametrize(
    ("attributes", "marks"),
    [
        ('xmp:Rating="0" xmpDM:pick="0" xmp:Label=""', Marks()),
        (IMPORTED, Marks()),
        (IMPORTED.replace('"-1"', '"63800000"'), Marks(1)),
        ('xmp:Rating="1"', Marks(1)),
        ('xmp:Rating=" 3.0 "', Marks(3)),
        ('xmp:Rating="-1"', Marks(flag=-1)),
        ('xmp:Label="Grün"', Marks(label="green")),
        ('xmp:Label="To print"', Marks(label="To print")),
        ('xmp:Label="To print" photoshop:LabelColor="blue"', Marks(label="blue")),
        ('xmpDM:good="true"', Marks(flag=1)),
        ('digiKam:PickLabel="1" digiKam:ColorLabel="5"', Marks(label="blue", flag=-1)),
    ],
)
def test_what_counts_as_an_opinion(raw, attributes, marks):
    raw.darktable.write_text(packet(attributes), "utf-8")
    assert state(raw.files).marks == marks
    assert shown(cull(raw.files)) == marks.over(Marks(4, "green"))
    assert state(raw.files).marks == marks


def test_their_marks_are_repeated_in_the_other_editors_sidecar(raw):
    raw.lightroom.write_text(packet('xmp:Rating="5" xmp:Label="Blue"'))
    cull(raw.files, Tier.REJECT, settings={"flags": True})
    assert (values(raw.darktable, "Rating"), values(raw.darktable, "colorlabels")) == (["5"], ["3"])
    assert not values(raw.lightroom, "pick")
    change(raw.lightroom, "xmp:Rating", None)
    cull(raw.files, Tier.REJECT)
    assert (values(raw.lightroom, "Rating"), values(raw.darktable, "Rating")) == ([], ["0"])


def test_a_reject_crosses_between_dialects_and_back(raw):
    cull(raw.files)
    change(raw.darktable, "xmp:Rating", "-1")
    cull(raw.files)
    assert values(raw.lightroom, "pick") == ["-1"]
    change(raw.darktable, "xmp:Rating", "5")
    assert shown(cull(raw.files)).stars == 5
    assert values(raw.lightroom, "pick") != ["-1"]


def test_a_rating_in_the_photo_is_not_hidden(tmp_path):
    files = [photo(tmp_path / "a.CR2"), photo(tmp_path / "a.JPG", xmp=packet('xmp:Rating="2"').encode())]
    cull(files)
    assert [values(path, "Rating") for path in tmp_path.glob("*.xmp")] == [["2"]] * 3


@pytest.mark.parametrize("place", ["raf", "rw2's preview", "rw2's tag"])
def test_a_rating_given_in_the_camera_is_not_hidden(tmp_path, place):
    rated = packet('xmp:Rating="2"').encode()
    preview = jpeg(scene(), **{} if "tag" in place else {"xmp": rated})
    data = raf(preview, sensor(1)) if place == "raf" else rw2(preview, sensor(1), xmp="tag" in place and rated)
    cull([write(tmp_path / f"a.{place[:3]}", data)])
    assert values(tmp_path / "a.xmp", "Rating") == ["2"]


def test_a_correction_stays_and_settles_the_photo(raw):
    cull(raw.files)
    change(raw.darktable, "xmp:Rating", "1")
    done = cull(raw.files, Tier.LIKELY)
    assert done.state.corrected and done.state.settled and done.state.marks == Marks(1)
    assert values(raw.darktable, "Rating") == values(raw.lightroom, "Rating") == ["1"]
    undo(raw.files)
    assert values(raw.darktable, "Rating") == ["1"] and not raw.lightroom.exists()


def test_a_mark_changed_and_changed_back_is_theirs(raw):
    cull(raw.files)
    change(raw.darktable, "xmp:Rating", "2")
    stored_journal = cull(raw.files).stored_journal
    change(raw.darktable, "xmp:Rating", "4")
    assert state(raw.files, stored_journal).marks == Marks(4)


def test_a_label_changed_without_its_colour_or_added_in_darktable_is_theirs(raw):
    cull(raw.files)
    set_colours(raw.darktable, 2, 3)
    assert state(raw.files).marks == Marks(label="blue")
    change(raw.lightroom, "xmp:Label", "Second")
    cull(raw.files, Tier.REJECT)
    assert (values(raw.lightroom, "Label"), values(raw.darktable, "colorlabels")) == (["Second"], ["2", "3"])


def test_a_label_that_an_editor_only_spells_anew_does_not_undo_a_later_choice(raw):
    only_darktable = {"settings": {"editor": "darktable"}}
    raw.lightroom.write_text(packet('xmp:Label="Blue"'))
    first = cull(raw.files, **only_darktable)
    later = cull(raw.files, stored_journal=first.stored_journal, decided=Marks(label="purple"), **only_darktable)
    change(raw.lightroom, "xmp:Label", "Blau")
    assert state(raw.files, later.stored_journal).marks == Marks(label="purple")


@pytest.mark.parametrize("how", [{"decided": Marks(flag=-1)}, {"reported": PluginReport(Marks(flag=-1))}])
def test_undo_leaves_their_reject_where_it_took_the_place_of_their_stars(raw, how):
    raw.darktable.write_text(packet('xmp:Rating="3"'))
    done = cull(raw.files, stored_journal=cull(raw.files).stored_journal, **how)
    undo(raw.files, done.stored_journal)
    assert values(raw.darktable, "Rating") == values(raw.lightroom, "pick") == ["-1"]


@pytest.mark.parametrize("marks", [Marks(0), Marks(2, flag=-1)], ids=["no stars", "stars under a reject"])
def test_a_decision_that_a_bare_sidecar_cannot_tell_outlasts_undo(tmp_path, marks):
    files = [photo(tmp_path / "a.jpg", xmp=packet('xmp:Rating="5"').encode())]
    done = cull(files, stored_journal=cull(files).stored_journal, decided=marks)
    for _ in range(2):
        done = undo(files, done.stored_journal)
    assert cull(files, stored_journal=done.stored_journal).state.marks == marks


def test_what_they_change_after_an_undo_is_their_latest_choice(raw):
    done = cull(raw.files, stored_journal=cull(raw.files).stored_journal, decided=Marks(2, "blue"))
    done = undo(raw.files, done.stored_journal)
    change(raw.lightroom, "xmp:Rating", 4)  # as our verdict was
    set_colours(raw.darktable)
    assert cull(raw.files, stored_journal=done.stored_journal).state.marks == Marks(4, "")


def test_stars_from_the_page_lift_no_reject_after_an_undo(raw):
    done = cull(raw.files)
    change(raw.darktable, "xmp:Rating", -1)
    done = undo(raw.files, cull(raw.files, stored_journal=done.stored_journal, decided=Marks(1)).stored_journal)
    assert cull(raw.files, stored_journal=done.stored_journal).state.marks == Marks(1, flag=-1)


def test_a_copy_that_is_given_the_rating_inside_its_twin_holds_a_new_choice(tmp_path):
    files = [photo(tmp_path / "a.jpg", xmp=packet('xmp:Rating="3"').encode()), photo(tmp_path / "b.jpg")]
    done = cull(files, stored_journal=cull(files).stored_journal, decided=Marks(5))
    embed(files[0], 'xmp:Rating="3" photoshop:City="Oslo"')
    done = cull(files, stored_journal=done.stored_journal)
    assert done.state.marks == Marks(5)
    embed(files[1], 'xmp:Rating="3"')
    assert state(files, done.stored_journal).marks == Marks(3)


def test_deleting_the_copy_that_holds_a_rating_does_not_take_it_back(tmp_path):
    files = [photo(tmp_path / "a.jpg", xmp=packet('xmp:Rating="3"').encode()), photo(tmp_path / "b.jpg")]
    done = cull(files)
    files[0].unlink()
    assert cull(files[1:], stored_journal=done.stored_journal).state.marks == Marks(3)


def test_a_sidecar_that_a_rename_left_behind_does_not_undo_a_later_choice_on_another_computer(tmp_path):
    here = cull([old := photo(tmp_path / "a.jpg")])
    change(tmp_path / "a.jpg.xmp", "xmp:Rating", 5)
    files = [old.rename(tmp_path / "b.jpg")]
    cull(files, decided=Marks(2))
    assert cull(files, stored_journal=here.stored_journal).state.marks == Marks(2)


def test_a_running_darktable_putting_everything_back_is_no_correction(raw):
    raw.darktable.write_text(packet(IMPORTED))
    cull(raw.files)
    change(raw.darktable, "xmp:Rating", "1")
    set_colours(raw.darktable)
    done = cull(raw.files)
    assert not done.state.marks and not done.state.corrected
    assert values(raw.darktable, "Rating") == ["4"]


@pytest.mark.parametrize(("imported", "stars"), [("before", "4"), ("after", "1")])
def test_one_star_and_no_label_is_darktables_only_if_it_imported_the_photo_before_our_sidecar(raw, imported, stars):
    stored_journal = cull(raw.files).stored_journal
    seconds = 62_135_596_800 + time.time() + (60 if imported == "after" else -60)
    change(raw.darktable, "darktable:import_timestamp", int(seconds * 10**6))
    change(raw.darktable, "xmp:Rating", "1")
    set_colours(raw.darktable)
    cull(raw.files, stored_journal=stored_journal)
    assert values(raw.darktable, "Rating") == values(raw.lightroom, "Rating") == [stars]


def test_a_return_of_the_stars_alone_shows_but_teaches_nothing_until_a_plugin_says_so(raw):
    raw.darktable.write_text(packet(IMPORTED))
    cull(raw.files)
    change(raw.darktable, "xmp:Rating", "1")
    found = cull(raw.files).state
    assert (found.marks, found.certain, found.corrected, found.settled) == (Marks(1), Marks(), False, True)
    assert values(raw.darktable, "Rating") == values(raw.lightroom, "Rating") == ["1"]
    assert cull(raw.files, reported=PluginReport(Marks(1))).state.certain == Marks(1)


def test_our_verdict_saved_elsewhere_by_an_editor_stays_but_teaches_nothing(tmp_path):
    files = [photo(tmp_path / "a.jpg")]
    stored_journal = cull(files, Tier.LIKELY, cull(files).stored_journal).stored_journal
    assert Reader().own_marks(files, Marks(3, "blue")) == Marks(label="blue")
    photo(files[0], xmp=packet('xmp:Rating="4" xmp:Label="Green"').encode())
    done = cull(files, Tier.REJECT, stored_journal)
    assert (shown(done), done.state.certain) == (Marks(4, "green"), Marks())


def test_an_export_that_inherited_our_namespace_is_never_written_to(raw, tmp_path):
    cull(raw.files)
    export = photo(tmp_path / "out" / "a.jpg", xmp=raw.darktable.read_bytes())
    assert not state([export]).marks
    assert not undo([export]).changes


@pytest.mark.parametrize(
    ("name", "value", "settled"),
    [
        ("darktable:export_timestamp", "638", True),
        ("crs:Exposure2012", "+0.35", True),
        ("crs:Exposure2012", "0.00", False),
    ],
)
def test_an_edited_photo_is_settled(raw, name, value, settled):
    raw.darktable.write_text(packet(IMPORTED + ' crs:HasSettings="True"'))
    cull(raw.files)
    change(raw.darktable, name, value)
    assert state(raw.files).settled is settled


def test_a_decision_overrules_can_be_withdrawn_and_outlives_undo(raw):
    raw.lightroom.write_text(packet('xmp:Rating="5"'))
    cull(raw.files)
    cull(raw.files, decided=Marks(2, "red"))
    cull(raw.files, decided=Marks(3))
    assert state(raw.files).marks == Marks(3, "red")
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["3"]
    assert shown(cull(raw.files, withdraw=True)) == Marks(5, "green")
    assert state(raw.files).marks == Marks(5) and not state(raw.files).corrected
    cull(raw.files, decided=Marks(2))
    undo(raw.files)
    assert values(raw.lightroom, "Rating") == values(raw.darktable, "Rating") == ["2"]


def test_a_running_darktable_putting_back_what_it_imported_does_not_undo_a_decision(raw):
    stored_journal = cull(raw.files).stored_journal
    change(raw.darktable, "darktable:xmp_version", "5")
    stored_journal = cull(raw.files, stored_journal=stored_journal, decided=Marks(1, "red")).stored_journal
    change(raw.darktable, "xmp:Rating", "4")
    assert state(raw.files, stored_journal).marks == Marks(4, "red")
    set_colours(raw.darktable, 2)
    assert cull(raw.files, stored_journal=stored_journal).state.marks == Marks(1, "red")
    assert values(raw.darktable, "Rating") == ["1"]


def test_marks_that_were_there_first_each_stay_until_a_later_choice(raw):
    raw.darktable.write_text(packet('xmp:Rating="2"'))
    done = cull(raw.files, reported=PluginReport(Marks(5)))
    assert done.state.marks == Marks(5)
    assert (values(raw.lightroom, "Rating"), values(raw.darktable, "Rating")) == (["5"], ["2"])
    change(raw.lightroom, "xmp:Rating", "3")
    cull(raw.files, stored_journal=done.stored_journal)
    assert values(raw.darktable, "Rating") == ["3"]


@pytest.mark.parametrize("marks", [Marks(5), Marks(flag=-1)], ids=["stars", "reject"])
def test_a_report_counts_from_when_it_was_noticed(raw, marks):
    def after_report(**times):
        return cull(raw.files, stored_journal=done.stored_journal, reported=PluginReport(marks, **times)).state.marks

    done = cull(raw.files, stored_journal=cull(raw.files).stored_journal, decided=Marks(2))
    decided = done.stored_journal["history"]["own"]["stars"]["at"]
    assert after_report(before=decided - 1) == Marks(2)
    # The page's time may be from a computer whose clock is ahead. The catalog had taken that choice over, though.
    assert after_report(after=decided, before=decided - 1) == marks.over(Marks(2))


def test_the_journal_stands_in_when_an_editor_drops_our_namespace(raw):
    stored_journal = cull(raw.files, settings={"editor": "lightroom"}).stored_journal
    raw.lightroom.write_text(packet('xmp:Rating="4" xmp:Label="Blue" odd:edit="1"'))
    assert state(raw.files, stored_journal).marks == Marks(label="blue")
    undo(raw.files, stored_journal)
    assert [values(raw.lightroom, name) for name in ("Rating", "Label", "edit")] == [[], ["Blue"], ["1"]]
