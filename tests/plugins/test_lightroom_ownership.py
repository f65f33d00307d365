"""Whose each mark is, in the stand-in for Lightroom."""

from pathlib import Path
from unittest.mock import ANY

import pytest

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import Marks
from tests.support.editor_shoots import write_plan, write_verdict
from tests.support.sidecars import photo

APPLY = "Apply Verdicts from Sidecars"
SHOWN = {Tier.KEEP: {"rating": 4, "label": "Green"}, Tier.UNLIKELY: {"rating": 2}}


def test_a_rating_given_while_the_plugin_waits_for_the_catalog_stays(lightroom, files):
    row = lightroom.rows()["c.jpg"]
    lightroom.state.while_waiting = lambda: setattr(row, "rating", 5)
    write_plan(files)
    lightroom.menu(APPLY)
    lightroom.state.while_waiting = None
    lightroom.menu(APPLY)
    assert row.rating == 5 and "c.jpg" in lightroom.collection("Keep")


@pytest.mark.parametrize(("major", "edited"), [(14, {"a.jpg", "c.jpg"}), (12, {"a.jpg"})])
def test_cropped_and_exported_photos_are_reported_once(lightroom, files, reports, major, edited):
    lightroom.app.version.major = major
    write_plan(files)
    lightroom.menu(APPLY)
    lightroom.start()
    lightroom.rounds()
    lightroom.rows()["a.jpg"].isCropped = lightroom.rows()["c.jpg"].isExported = True
    lightroom.until(lambda: reports)
    lightroom.menu(APPLY)
    assert reports == [{name: {"edited": True} for name in edited}]


def test_a_report_is_repeated_after_a_fault_but_not_after_a_refusal(lightroom, files, reports):
    write_plan(files)
    lightroom.start()
    lightroom.until(lambda: lightroom.rows()["e.jpg"].rating)
    lightroom.rows()["e.jpg"].label, reports.status = "To print", 503
    lightroom.until(lambda: len(reports) > 2)
    reports.status, count = 400, len(reports)
    lightroom.rounds()
    assert len(reports) == count + 1 and reports[-1] == reports[0]
    assert reports[0] == {"e.jpg": {"label": "To print", "after": 0, "before": ANY}}
    assert lightroom.menu("Cull Selection", style="warning")  # no cull, as it could hide the label


def test_two_of_darktables_labels_are_one_here_and_no_correction(lightroom, files, reports):
    write_plan(files)
    sidecar = Path(f"{files['a'][0]}.xmp")
    sidecar.write_text(sidecar.read_text("utf-8").replace("li>1<", "li>2</rdf:li><rdf:li>3<"), "utf-8")
    write_plan(files)
    for _ in range(2):
        lightroom.menu(APPLY)
    assert lightroom.rows()["a.jpg"].label == "Green" and not reports


def test_the_photographers_marks_stay(lightroom, files):
    rows = lightroom.rows()
    rows["a.jpg"].label, rows["c.jpg"].rating, rows["d.jpg"].rating = "To print", 5, 4
    write_plan(files)
    lightroom.menu(APPLY)
    rows["b.dng"].rating = None
    for stem in files:
        write_verdict(files[stem], Tier.UNLIKELY, "one", 1)
    assert "c.jpg" in lightroom.collection("Keep") - lightroom.collection("Reject")
    lightroom.menu(APPLY)
    assert [rating for rating, _ in lightroom.marks().values()] == [2, None, 5, 4, 2]
    assert rows["a.jpg"].label == "To print"
    write_verdict(files["c"], Tier.UNLIKELY, "one", 1, decided=Marks(3))
    lightroom.menu(APPLY)
    assert rows["c.jpg"].rating == 5  # the page has not heard of their five stars, so it cannot overrule them


def test_marks_that_lightroom_read_from_a_raws_sidecar_are_still_ours(lightroom, folder):
    files, *others = culled_raws(folder, [Tier.KEEP] + [Tier.REJECT] * 4)
    row = lightroom.add(*files, rating=4, label="Green")
    for other in others:
        lightroom.add(*other, rating=1, label="Red")
    write_verdict(files, Tier.LIKELY, "one", 2)
    lightroom.menu(APPLY)
    assert (row.rating, row.label) == (3, "Yellow")
    write_verdict(files, Tier.LIKELY, "one", 2, decided=Marks(5))
    lightroom.menu(APPLY)
    assert row.rating == 5
    write_verdict(files, Tier.LIKELY, "one", 2, withdraw=True)
    lightroom.menu(APPLY)
    assert row.rating == 3


def test_our_english_label_gets_its_colour_in_a_german_lightroom_and_is_no_correction(lightroom, folder, reports):
    keeper, *spares = culled_raws(folder, [Tier.KEEP] + [Tier.UNLIKELY] * 4)
    lightroom.state.label_set.green = "Grün"
    row = lightroom.add(*keeper, rating=4, label="Green")
    for spare in spares:
        lightroom.add(*spare, rating=2)
    for _ in range(2):
        lightroom.menu(APPLY)
    assert row.label == "Grün" and not reports


def culled_raws(folder, tiers):
    files = [[photo(folder / f"{number:02}.CR2")] for number in range(len(tiers))]
    for one, tier in zip(files, tiers, strict=True):
        write_verdict(one, tier, "one", 1)
    return files


def cull_again(lightroom, files, tier):
    for one in files:
        write_verdict(one, tier, "one", 1)
    lightroom.menu(APPLY)


def test_spares_that_lightroom_read_from_their_sidecars_can_become_keepers(lightroom, folder, reports):
    files = culled_raws(folder, [Tier.KEEP] + [Tier.UNLIKELY] * 4)
    rows = [lightroom.add(files[0][0], rating=4, label="Green"), *(lightroom.add(*one, rating=2) for one in files[1:])]
    for row in rows:  # each is met alone
        lightroom.select(row)
        lightroom.menu(APPLY)
    lightroom.select()
    cull_again(lightroom, files, Tier.OUTSTANDING)
    assert set(lightroom.marks().values()) == {(5, "Green")} and not reports


@pytest.mark.parametrize("first", [0, 1, 2])
def test_their_own_marks_stay_although_the_verdict_has_the_same(lightroom, folder, reports, first):
    files = culled_raws(folder, [Tier.UNLIKELY, Tier.KEEP, Tier.KEEP, Tier.KEEP, Tier.REJECT])
    marks = [{"rating": 2}, {"rating": 4, "label": "Green"}, {}, {}, {}]  # imported before the cull
    rows = [lightroom.add(*one, **own) for one, own in zip(files, marks, strict=True)]
    lightroom.select(rows[first])
    lightroom.menu(APPLY)
    lightroom.select()
    lightroom.menu(APPLY)
    cull_again(lightroom, files, Tier.LIKELY)
    assert list(lightroom.marks().values()) == [(2, "Yellow"), (4, "Green"), *[(3, "Yellow")] * 3]
    told = {name: row for report in reports for name, row in report.items()}
    assert told == {
        "00.CR2": {"stars": 2, "doubtful": True},
        "01.CR2": {"stars": 4, "label": "green", "doubtful": True},
    }


@pytest.mark.parametrize(
    "tiers",
    [[Tier.UNLIKELY], [Tier.KEEP], [Tier.KEEP] * 6, [Tier.KEEP, Tier.UNLIKELY] * 2],
    ids=["spare", "keeper", "selects", "a few"],
)
def test_marks_that_chance_could_have_made_the_same_as_ours_stay(lightroom, folder, tiers):
    files = culled_raws(folder, tiers)
    rows = [lightroom.add(*one, **SHOWN[tier]) for one, tier in zip(files, tiers, strict=True)]
    cull_again(lightroom, files, Tier.REJECT)
    assert [row.rating for row in rows] == [SHOWN[tier]["rating"] for tier in tiers]


@pytest.mark.parametrize("step", [1, -1], ids=["earlier card first", "earlier card last"])
def test_their_marks_stay_at_the_border_with_a_card_that_was_imported_after_the_cull(lightroom, folder, step):
    tiers = [Tier.UNLIKELY, Tier.KEEP] * 8
    files = culled_raws(folder, tiers[::step])[::step]
    # Of the first card's eight, they rated the last two as we did later.
    rows = [lightroom.add(*one, **(SHOWN[tiers[place]] if place >= 6 else {})) for place, one in enumerate(files)]
    cull_again(lightroom, files, Tier.OUTSTANDING)
    assert [row.rating for row in rows] == [5] * 6 + [2, 4, 2, 4] + [5] * 6


def test_stars_that_they_give_stay_although_a_verdict_with_the_same_was_waiting(lightroom, files):
    write_plan(files)
    lightroom.menu(APPLY)
    write_verdict(files["a"], Tier.UNLIKELY, "one", 3)
    lightroom.rows()["a.jpg"].rating = 2
    lightroom.menu(APPLY)
    cull_again(lightroom, [files["a"]], Tier.KEEP)
    assert lightroom.rows()["a.jpg"].rating == 2


def test_a_photo_developed_since_its_cull_is_reported_but_one_with_an_import_preset_is_not(lightroom, files, reports):
    rows = lightroom.rows()
    for row in rows.values():
        row.develop, row.editCount = lightroom.lua.table(Exposure2012=0.5), 1
    write_plan(files)
    lightroom.start()
    lightroom.until(lambda: rows["e.jpg"].rating)
    rows["a.jpg"].editCount = rows["c.jpg"].editCount = 2
    rows["a.jpg"].develop.Temperature = 5200  # as Lightroom fills in when it first draws the photo
    rows["c.jpg"].develop.Shadows2012 = 30
    lightroom.until(lambda: reports)
    lightroom.rounds()
    assert reports == [{"c.jpg": {"edited": True}}]
