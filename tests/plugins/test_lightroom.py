import re
from pathlib import Path
from unittest.mock import ANY

import pytest

from bridge.culling.verdict import Tier
from bridge.daemon.http.context import MAX_PHOTOS
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.journal import Identity
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from tests.support.editor_shoots import plan_files, write_plan, write_verdict
from tests.support.sidecars import applied, photo

APPLY = "Apply Verdicts from Sidecars"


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
    assert reports == [{"a.jpg": {"stars": 5, "after": 0, "before": ANY}}]
    assert not list(lightroom.app.bezels.values())
    task = lightroom.app.last_task
    lightroom.app.run(lightroom.app.info.LrShutdownPlugin)
    lightroom.until(lambda: task.done)


def test_a_selection_that_the_daemon_would_refuse_is_refused_at_once(lightroom):
    lightroom.select(*[lightroom.add("/a.jpg")] * (MAX_PHOTOS + 1))
    assert f"at most {MAX_PHOTOS}" in lightroom.menu("Cull Selection", style="warning")
    assert lightroom.app.rules.calls < 20


def test_keywords_arrive_without_a_verdict(lightroom, files):
    with Writer(SidecarSettings()) as writer:
        applied(writer, writer.plan(files["a"], None, None, ["Topics|coast + mountain"], identity=Identity("a")))
    lightroom.menu(APPLY)
    row = lightroom.rows()["a.jpg"]
    assert (row.rating, row.fields.bucket, list(row.keywords)) == (None, None, ["Topics|coast + mountain"])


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


@pytest.mark.parametrize(("refused", "stack"), [("", ("b.dng", "c.jpg")), ("c.jpg", ("b.dng",))])
def test_importing_stacks_with_no_keeper_or_maybe_beneath_another(lightroom, folder, refused, stack):
    files, lightroom.state.unsupported = plan_files(folder), str(folder / refused)
    write_plan(files)
    editor = lightroom.lua.eval("function(app) return app.run('cb_lightroom.lua') end")(lightroom.app)
    paths = lightroom.lua.table(*sorted(map(str, folder.iterdir())))
    start = lightroom.lua.eval("function(t, e, p) return t.start(function() e.import(p) e.import(p) end) end")
    task = start(lightroom.app.tasks, editor, paths)
    lightroom.until(lambda: task.done)
    assert lightroom.stacks() == [("a.jpg",), stack, ("d.jpg",), ("e.jpg",)]
    assert bool(refused) == any("could not import 1 of" in text for text in lightroom.app.bezels.values())


def test_a_later_keeper_that_a_stack_would_hide_is_pointed_out_until_they_take_it_out(lightroom, files):
    rows, hidden = lightroom.rows(), "Keepers Inside Stacks"
    rows["b.dng"].stack = rows["c.jpg"].stack = lightroom.lua.table(rows["b.dng"], rows["c.jpg"])
    write_plan(files)
    lightroom.menu(APPLY)
    assert not lightroom.collection(hidden)
    write_verdict(files["c"], Tier.REJECT, "one", 4, decided=Marks(5))
    lightroom.menu(APPLY)
    assert lightroom.collection(hidden) == {"c.jpg"} and hidden in lightroom.app.bezels[1]
    lightroom.hurry()
    lightroom.start()
    rows["c.jpg"].stack = lightroom.lua.table(rows["c.jpg"])
    lightroom.until(lambda: not lightroom.collection(hidden))


@pytest.mark.parametrize("name", ["d-Edit.tif", "d.heic"])
def test_a_keeper_beneath_another_version_of_itself_is_not_hidden(lightroom, files, folder, name):
    keeper, version = lightroom.rows()["d.jpg"], lightroom.add(photo(folder / name))
    keeper.stack = version.stack = lightroom.lua.table(version, keeper)
    write_plan(files)
    lightroom.menu(APPLY)
    assert "d.jpg" in lightroom.collection("Keep") - lightroom.collection("Keepers Inside Stacks")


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
