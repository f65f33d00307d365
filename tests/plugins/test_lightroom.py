import json
import re
from pathlib import Path

import pytest

from bridge.culling.verdict import Tier
from bridge.daemon.http.context import MAX_PHOTOS
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import Identity
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from tests.support.editor_shoots import plan_files, write_plan, write_verdict
from tests.support.sidecars import photo

APPLY = "Apply Verdicts from Sidecars"


@pytest.fixture
def files(folder, lightroom):
    files = plan_files(folder)
    for first, *_ in files.values():
        lightroom.add(first)
    return files


def test_sidecars_are_applied_with_no_daemon(lightroom, files):
    copy, video = lightroom.add(files["a"][0], isVirtualCopy=True), lightroom.add("a.mov", isVideo=True)
    write_plan(files, {"flags": True}, keywords=["Topics|beach"])
    assert lightroom.menu(APPLY) == "5 of 5 photos have a verdict."
    rows = lightroom.rows()
    assert [(row.rating, row.label, row.pickStatus) for row in list(rows.values())[:5]] == [
        (3, "Yellow", 0),
        (5, "Green", 1),
        (1, "Red", -1),
        (4, "Green", 1),
        (1, "Red", -1),
    ]
    assert (copy.rating, video.rating, list(rows["a.jpg"].keywords)) == (None, None, ["Topics|beach"])
    shown = [rows["a.jpg"].fields[name] for name in ("bucket", "score", "rank", "reasons")]
    assert shown == ["maybe", "0.80", "3 of 4", "eyes closed, second from left; softer than <b>"]
    assert [lightroom.collection(name) for name in ("Keep", "Maybe", "Reject", "Best of Each Stack")] == [
        {"b.dng", "d.jpg"},
        {"a.jpg"},
        {"c.jpg", "e.jpg"},
        {"b.dng", "d.jpg", "e.jpg"},
    ]
    steps = lightroom.state.undo_steps
    lightroom.menu(APPLY)
    assert lightroom.state.undo_steps == steps
    write_verdict(files["c"], Tier.LIKELY, "one", 4, keywords=["Topics|cake"])
    lightroom.menu(APPLY)
    assert (rows["c.jpg"].rating, rows["c.jpg"].pickStatus, list(rows["c.jpg"].keywords)) == (3, 0, ["Topics|cake"])
    assert lightroom.collection("Reject") == {"e.jpg"}


def test_a_keyword_goes_under_their_own_parent_of_another_letter_case(lightroom, files):
    lightroom.state.add_keyword("topics")
    write_plan(files, keywords=["Topics|beach"])
    lightroom.menu(APPLY)
    assert list(lightroom.rows()["a.jpg"].keywords) == ["topics|beach"]


def test_a_rating_given_while_the_plugin_waits_for_the_catalog_stays(lightroom, files):
    row = lightroom.rows()["c.jpg"]
    lightroom.state.while_waiting = lambda: setattr(row, "rating", 5)
    write_plan(files)
    lightroom.menu(APPLY)
    lightroom.state.while_waiting = None
    lightroom.menu(APPLY)
    assert row.rating == 5 and "c.jpg" in lightroom.collection("Keep")


@pytest.fixture
def reports(lightroom, home):
    """What the plugin tells a daemon that answers with `reports.status`."""

    class Reports(list):
        status = 200

    def http(url, body, _):
        if not url.endswith("corrections"):
            return 200, b'{"api": 1, "cursor": 0}'
        reports.append({Path(row.pop("path")).name: row for row in json.loads(body)["photos"]})
        return reports.status, b"{}"

    reports = Reports()
    (home / "daemon.json").write_text('{"port": 1, "token": "t"}')
    lightroom.host.http = http
    lightroom.hurry()
    return reports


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
    assert len(reports) == count + 1 and reports[-1] == {"e.jpg": {"label": "To print"}}
    assert lightroom.menu("Cull Selection", style="warning")  # no cull, as it could hide the label


def test_two_of_darktables_labels_are_one_here_and_no_correction(lightroom, files, reports):
    write_plan(files)
    sidecar = Path(f"{files['a'][0]}.xmp")
    sidecar.write_text(sidecar.read_text("utf-8").replace("li>1<", "li>2</rdf:li><rdf:li>3<"), "utf-8")
    write_plan(files)
    for _ in range(2):
        lightroom.menu(APPLY)
    assert lightroom.rows()["a.jpg"].label == "Green" and not reports


def test_the_background_task_waits_while_disabled_and_outlives_a_removed_photo(lightroom, files, reports):
    write_plan(files)
    rows, lightroom.app.plugin.enabled = lightroom.rows(), False
    lightroom.start()
    lightroom.rounds()
    assert not rows["a.jpg"].rating
    lightroom.app.plugin.enabled = True
    lightroom.until(lambda: rows["a.jpg"].rating)
    lightroom.state.remove(rows["c.jpg"])
    rows["a.jpg"].rating = 5
    lightroom.until(lambda: reports)
    assert reports == [{"a.jpg": {"stars": 5}}] and not list(lightroom.app.bezels.values())
    task = lightroom.app.last_task
    lightroom.app.run(lightroom.app.info.LrShutdownPlugin)
    lightroom.until(lambda: task.done)


def test_a_selection_that_the_daemon_would_refuse_is_refused_at_once(lightroom):
    lightroom.select(*[lightroom.add("/a.jpg")] * (MAX_PHOTOS + 1))
    assert f"at most {MAX_PHOTOS}" in lightroom.menu("Cull Selection", style="warning")
    assert lightroom.app.rules.calls < 20


def test_keywords_arrive_without_a_verdict(lightroom, files):
    with Writer(SidecarSettings()) as writer:
        writer.apply(writer.plan(files["a"], None, None, ["Topics|coast + mountain"], identity=Identity("a")))
    lightroom.menu(APPLY)
    row = lightroom.rows()["a.jpg"]
    assert (row.rating, row.fields.bucket, list(row.keywords)) == (None, None, ["Topics|coast + mountain"])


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
    files = [photo(folder / "a.CR2")]
    write_verdict(files, Tier.KEEP, "one", 1)
    row = lightroom.add(files[0], rating=4, label="Green")
    write_verdict(files, Tier.LIKELY, "one", 2)
    lightroom.menu(APPLY)
    assert (row.rating, row.label) == (3, "Yellow")
    write_verdict(files, Tier.LIKELY, "one", 2, decided=Marks(5))
    lightroom.menu(APPLY)
    assert row.rating == 5
    write_verdict(files, Tier.LIKELY, "one", 2, withdraw=True)
    lightroom.menu(APPLY)
    assert row.rating == 3


def test_a_stack_is_selected_whole_with_its_best_frame_active(lightroom, files):
    write_plan(files)
    write_verdict(files["e"], Tier.KEEP, "one more", 1)
    lightroom.menu(APPLY)
    rows = lightroom.rows()
    lightroom.add(files["b"][0], isVirtualCopy=True, fields=rows["b.dng"].fields)
    lightroom.hurry()
    lightroom.state.filter = lightroom.lua.table(filtersActive=True, minRating=4)
    lightroom.select(rows["d.jpg"])
    lightroom.menu("Select This Photo's Stack", style=None)
    same = lightroom.lua.eval("rawequal")
    assert len(lightroom.state.selected) == 4 and same(lightroom.state.selected[1], rows["b.dng"].photo)
    rows["c.jpg"].collapsed = True
    assert lightroom.menu("Select This Photo's Stack", style="warning").startswith("1 of the 4 photos")


def test_spares_and_moments_have_collections_and_stay_out_of_exports(lightroom, files):
    write_verdict(files["a"], Tier.UNLIKELY, "one", 2, moments=["kiss", "posed group"], keywords=["Topics|beach"])
    write_verdict(files["c"], Tier.REJECT, "one", 3, moments=["kiss"])
    write_verdict(files["d"], Tier.LIKELY, "one", 1)
    lightroom.menu(APPLY)
    row = lightroom.rows()["a.jpg"]
    assert (row.rating, row.label, row.fields.bucket, row.fields.moments) == (2, "", "spare", "kiss, posed group")
    names = ("Spare", "Moments/Kiss", "Moments/Posed group", "Maybe")
    assert [lightroom.collection(name) for name in names] == [{"a.jpg"}] * 3 + [{"d.jpg"}]
    # An export can take keywords and the sidecar's properties, but no plugin field or collection.
    assert [keyword.exported for keyword in lightroom.state.keywords.values()] == [False, False]
    assert not re.search(r"\b(kiss|eyes closed|spare|maybe|score)\b", Path(f"{row.path}.xmp").read_text("utf-8"), re.I)
    row.rating = 1
    lightroom.menu(APPLY)
    assert lightroom.collection("Reject") == {"a.jpg", "c.jpg"} and not lightroom.collection("Moments/Kiss")


def test_our_english_label_gets_its_colour_in_a_german_lightroom_and_is_no_correction(lightroom, folder, reports):
    files, lightroom.state.label_set.green = [photo(folder / "a.CR2")], "Grün"
    write_verdict(files, Tier.KEEP, "one", 1)
    row = lightroom.add(files[0], rating=4, label="Green")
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
    files = culled_raws(folder, [Tier.KEEP, Tier.UNLIKELY, Tier.UNLIKELY])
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


def test_two_stars_on_a_spare_with_no_neighbours_stay(lightroom, folder):
    files = culled_raws(folder, [Tier.UNLIKELY])
    row = lightroom.add(*files[0], rating=2)
    cull_again(lightroom, files, Tier.KEEP)
    assert row.rating == 2


def test_cards_imported_before_and_after_the_cull_are_told_apart_in_one_folder(lightroom, folder):
    files = culled_raws(folder, [Tier.UNLIKELY] * 16)
    for number, one in enumerate(files):
        lightroom.add(*one, **({"rating": 2} if number == 2 or number >= 8 else {}))
    cull_again(lightroom, files, Tier.KEEP)
    ratings = [rating for rating, _ in lightroom.marks().values()]
    assert ratings[:8] == [4, 4, 2, 4, 4, 4, 4, 4] and set(ratings[9:]) == {4}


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


@pytest.mark.parametrize(("refused", "stack"), [("", ("b.dng", "a.jpg", "c.jpg")), ("a.jpg", ("b.dng", "c.jpg"))])
def test_importing_stacks_with_each_keeper_on_top_of_its_own(lightroom, folder, refused, stack):
    files, lightroom.state.unsupported = plan_files(folder), str(folder / refused)
    write_plan(files)
    editor = lightroom.lua.eval("function(app) return app.run('cb_lightroom.lua') end")(lightroom.app)
    paths = lightroom.lua.table(*sorted(map(str, folder.iterdir())))
    start = lightroom.lua.eval("function(t, e, p) return t.start(function() e.import(p) e.import(p) end) end")
    task = start(lightroom.app.tasks, editor, paths)
    lightroom.until(lambda: task.done)
    assert lightroom.stacks() == [stack, ("d.jpg",), ("e.jpg",)]
    assert bool(refused) == any("could not import 1 of" in text for text in lightroom.app.bezels.values())


def test_faults_are_explained(lightroom, files):
    assert "cullbridge serve" in lightroom.menu("Cull Selection", style="warning")
    write_plan(files)
    lightroom.state.busy = True
    assert "busy" in lightroom.menu(APPLY, style="warning")
    lightroom.state.busy = False
    sidecar = Path(f"{files['a'][0]}.xmp")
    sidecar.write_text(re.sub(r'(?<=cullbridge:Version=")\d', "9", sidecar.read_text("utf-8")), "utf-8")
    assert "cullbridge plugin install lightroom" in lightroom.menu(APPLY, style="warning")


@pytest.mark.parametrize(
    ("status", "reply", "advice"),
    [
        (200, b'{"api": 0}', "running Cullbridge is too old"),
        (200, b'{"api": 2}', "plugin is too old"),
        (401, b"", "accept"),
    ],
)
def test_a_daemon_of_another_version_is_explained(lightroom, files, home, status, reply, advice):
    (home / "daemon.json").write_text('{"port": 1, "token": "t"}')
    lightroom.host.http = lambda *_: (status, reply)
    assert advice in lightroom.menu("Cull Selection", style="warning")
