import shutil
from dataclasses import replace

import pytest

from bridge.culling.choosing import judge
from bridge.culling.scoring import profile
from bridge.errors import CullbridgeError
from bridge.library import CullOptions, Keep, cull
from bridge.pipeline.session import Stage
from bridge.pipeline.undo import undo
from bridge.sidecars.marks import Marks, PluginReport
from bridge.sidecars.reading import Reader
from bridge.store.corrections import all_corrections, keep_reports
from bridge.store.profiles import PROFILE, save_profile
from bridge.store.store import Store
from bridge.submodels import registry
from bridge.submodels.scene import exposure
from tests.support.shoots import SCENES, culled, frame, keepers, rate, shoot, snapshot

DAY = 86_400


@pytest.fixture
def folder(tmp_path):
    return shoot(tmp_path / "shoot", frames=2)


def strict(session):
    """A profile that keeps nothing."""
    plain = PROFILE.dump_python(profile.default())
    save_profile(session.store, "Strict", PROFILE.validate_python(plain | {"bias": -30.0}))
    return "strict"


def test_a_rerun_and_a_renamed_folder_work_nothing_out_again(session, folder, monkeypatch):
    first = culled(session, folder)
    before, tasks, cursor = snapshot(folder), session.executor.tasks, session.store.photos.cursor()
    monkeypatch.setattr(judge, "judge_stack", None)
    assert culled(session, folder) == first
    assert (session.store.photos.cursor(), session.executor.tasks) == (cursor, tasks)
    renamed = folder.rename(folder.with_name("renamed"))
    assert culled(session, renamed) == first
    assert (snapshot(renamed), len(session.executor.measured)) == (before, len(first))


def test_the_same_photos_get_the_same_ids_and_verdicts_anywhere(session, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    with Store(tmp_path / "another home") as store:
        assert culled(replace(session, store=store), copy) == culled(session, folder)


def test_only_a_changed_submodel_and_its_readers_run_again(session, folder, monkeypatch):
    culled(session, folder)
    everything = session.executor.measured[0]
    digest = registry.code_digest
    monkeypatch.setattr(
        registry, "code_digest", lambda *names: digest(*names) + "edited" * (exposure.__name__ in names)
    )
    culled(session, folder)
    assert len(session.executor.measured) == 12
    assert "exposure" in session.executor.measured[-1] < everything - {"embedding", "faces"}


def test_an_interrupted_run_resumes(session, folder):
    def interrupt(stage, done, total):
        if stage is Stage.ANALYSING and done >= 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        culled(replace(session, progress=interrupt), folder)
    session.executor.measured.clear()
    assert len(culled(session, folder)) == 6
    assert len(session.executor.measured) <= 3


def test_a_dry_run_leaves_no_trace(session, folder):
    before = snapshot(folder)
    assert len(keepers(culled(session, folder, dry_run=True, keep=Keep(1), editor="lightroom"))) == 1
    assert snapshot(folder) == before
    assert session.store.photos.since(0, 10) == []
    assert culled(session, folder, dry_run=True) == culled(session, folder)
    assert len(list(folder.glob("*.xmp"))) == 6


def test_a_new_photo_changes_only_its_own_stack(session, folder):
    first = culled(session, folder)
    frame(folder / "earlier.jpg", "coffee", second=119, shift=5, blur=3)
    second = culled(session, folder)
    assert second["earlier"].stack == second["coffee0"].stack == first["coffee0"].stack
    assert {name for name in first if first[name] != second[name]} == {"coffee0", "coffee1"}


def test_a_quota_is_stored_until_it_is_lifted(session, folder):
    free = culled(session, folder)
    wanted = len(keepers(free)) - 1
    chosen = keepers(culled(session, folder, keep=Keep(wanted)))
    assert len(chosen) == wanted
    assert keepers(culled(session, folder)) == chosen
    assert culled(session, folder, keep=Keep.parse("auto")) == free == culled(session, folder)


def test_moving_keepers_away_promotes_no_others(session, folder, tmp_path):
    chosen = keepers(culled(session, folder, keep=Keep(2)))
    moved = min(chosen)
    (folder / f"{moved}.jpg").rename(tmp_path / "select.jpg")
    assert len(keepers(culled(session, folder))) == 1


def test_one_quota_is_shared_by_several_shoots(session, tmp_path):
    for day, scene in enumerate(SCENES):
        shoot(tmp_path, [scene], frames=2, start=day * DAY)
    assert len(keepers(culled(session, tmp_path, keep=Keep(3)))) == 3
    assert len(keepers(culled(session, tmp_path))) == 3
    assert len(keepers(culled(session, tmp_path, keep=Keep.parse("25%")))) == 2
    assert len(session.store.photos.shoots([tmp_path])) == 4


@pytest.mark.parametrize("text", ["-1", "101%", "nan%", "1.5", "many", "", "%"])
def test_a_senseless_quota_is_refused(text):
    with pytest.raises(CullbridgeError, match="cannot keep"):
        Keep.parse(text)


def test_a_corrected_photo_keeps_its_verdict_until_a_recull(session, folder):
    first = culled(session, folder, keep=Keep(3))
    name = min(keepers(first))
    rate(folder / f"{name}.jpg.xmp", 2)
    options = {"profile": strict(session), "keep": Keep(None)}
    assert keepers(culled(session, folder, **options)) == {name}
    assert keepers(culled(session, folder, recull=True, **options)) == set()
    (correction,) = all_corrections(session.store)
    assert (correction.marks.stars, correction.ours) == (2, first[name].tier)
    assert Reader().state([folder / f"{name}.jpg"]).marks.stars == 2


def test_photos_that_keep_their_verdict_count_towards_a_quota(session, folder):
    last = min(
        keepers(culled(session, folder, keep=Keep(3))) - keepers(culled(session, folder, dry_run=True, keep=Keep(1)))
    )
    rate(folder / f"{last}.jpg.xmp", 5)
    assert keepers(culled(session, folder, keep=Keep(1))) == {last}


def test_marks_from_a_catalog_wait_for_the_first_write(session, folder):
    keep_reports(session.store, {str(folder / "coffee1.jpg"): PluginReport(Marks(stars=5))})
    culled(session, folder)
    assert Reader().state([folder / "coffee1.jpg"]).marks.stars == 5
    assert session.store.documents("report").all() == {}


def test_undo_restores_the_folder_and_forgets_the_quota(session, folder):
    before, free = snapshot(folder), culled(session, folder, dry_run=True)
    culled(session, folder, keep=Keep(0))
    assert not any(outcome.failures for outcome in undo(session, [folder]))
    assert snapshot(folder) == before
    assert keepers(culled(session, folder)) == keepers(free)


def test_a_bad_file_costs_only_itself(session, folder):
    whole = (folder / "coffee0.jpg").read_bytes()
    (folder / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (folder / "empty.CR3").touch()
    results = list(cull(session, [folder], CullOptions()))
    assert {result.path for result in results[:2]} == {str(folder / "cut.jpg"), str(folder / "empty.CR3")}
    assert [bool(result.photo.verdict) for result in results[2:]] == [True] * 6


def test_an_unknown_profile_is_refused_before_any_work(session, folder):
    with pytest.raises(CullbridgeError, match="no profile 'nobody'"):
        culled(session, folder, profile="nobody")
    assert session.executor.tasks == 0
