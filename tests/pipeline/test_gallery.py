"""The second pass, quotas and highlights."""

import shutil
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import library
from bridge.culling.choosing import quota
from bridge.culling.verdict import Tier, Verdict
from bridge.library import CullOptions, Keep, Tally
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.cull import quota_of
from bridge.pipeline.reports.lookup import scene_features
from bridge.store.store import Store
from tests.support.shoots import SCENES, culled, frame, keepers, rate, shoot, snapshot

DAY = 86_400


@pytest.fixture
def folder(tmp_path):
    return shoot(tmp_path / "shoot", SCENES, frames=2)


def stored(session, verdicts):
    photos = session.store.photos.get(verdict.photo for verdict in verdicts.values())
    return {name: photos[verdict.photo].verdict for name, verdict in verdicts.items()}


def summary(session, folder, **options):
    tally = Tally(session.settings.sidecars)
    for result in library.cull(session, [folder], CullOptions(**options), tally.overview):
        tally.add(result)
    return "\n".join(tally.summary())


def test_the_scene_is_measured_once_a_picture_and_from_its_thumbnail(session, folder):
    culled(session, folder)
    assert sum("scene" in names for names in session.executor.closer) == len(SCENES)
    assert session.executor.decoded == 2 * len(SCENES)


def test_results_are_the_same_whatever_is_cached(session, folder, tmp_path):
    def scenes(session):
        ((captures, _),) = Analyser(session).parts([folder])
        return {one.id: scene["picture"].tolist() for one, scene in scene_features(session, captures)}

    first = culled(session, folder, dry_run=True), scenes(session)
    assert len(first[1]) == len(first[0])
    with Store(tmp_path / "another home") as store:
        other = replace(session, store=store)
        ((captures, _),) = Analyser(other).parts([folder])
        shutil.rmtree(store.folder / "analysed")
        Analyser(other, ["scene"]).analyse(captures)  # for every frame, not only those that a cull wants
        store.database.run("UPDATE features SET data = zeroblob(9) WHERE rowid % 7 = 0")
        assert (culled(other, folder, dry_run=True), scenes(other)) == first
        assert store.repairs == 0


def test_a_merge_a_split_and_a_best_frame_keep_the_number_and_can_be_undone(session, folder):
    first = culled(session, folder, keep=Keep(2))
    one, other = sorted(keepers(first))
    outsider = next(name for name in first if name[:-1] not in (one[:-1], other[:-1]) and first[name].rank == 2)
    changes = []
    for change, photos in (
        (library.merge_stacks, [first[one].photo, first[other].photo]),
        (library.split_stack, [first[one].photo]),
        (library.choose_leader, first[outsider].photo),
    ):
        changes.append(change(session, photos))
        assert len(keepers(stored(session, first))) == 2
    assert outsider in keepers(stored(session, first))
    for change in reversed(changes):
        change.undo(session)
    assert stored(session, first) == first


def test_best_frames_and_own_keepers_count_and_no_quota_demotes_them(session, folder):
    first = culled(session, folder)
    id = session.store.photos.shoot_ids([first["coffee1"].photo]).popitem()[1]
    library.choose_leader(session, first["coffee1"].photo)
    rate(folder / "rocket1.jpg.xmp", 5)
    for count, ours in ((3, 2), (2, 1), (0, 1)):
        library.set_quota(session, id, count)
        kept = keepers(stored(session, first))
        assert "coffee1" in kept and len(kept - {"rocket1"}) == ours
        assert quota_of(session, id) == count


def test_a_quota_works_nothing_out_again_and_may_leave_its_sidecars_for_later(session, folder, monkeypatch):
    first, later = culled(session, folder), []
    (id,) = set(session.store.photos.shoot_ids(verdict.photo for verdict in first.values()).values())
    before = snapshot(folder)
    for step in ("grouping.stacks.find_stacks", "choosing.judge.judge_stack", "choosing.gallery.order"):
        monkeypatch.setattr(f"bridge.culling.{step}", None)
    monkeypatch.setattr("bridge.pipeline.cull._WORTH_WAITING_FOR", 1)
    changed = library.set_quota(replace(session, write_later=later.extend), id, 1)
    assert len(keepers(stored(session, first))) == 1 and snapshot(folder) == before
    assert sum(bool(outcome.changes) for outcome in library.write_sidecars(session, later)) == len(changed) > 1


def test_the_summary_names_shoots_without_a_keeper_and_pictures_left_out(session, tmp_path):
    for day, scene in enumerate(SCENES[:3]):
        frame(tmp_path / f"{day}.jpg", scene, day * DAY)
    (tmp_path / "layers.psd").touch()
    said = summary(session, tmp_path, keep=Keep(2))
    assert "No keeper in 1 of the 3 shoots" in said and "3 shoots, because" in said and "1 PSD" in said
    assert "shoots" not in summary(session, tmp_path, keep=Keep(2), one_shoot=True)


def test_an_export_folder_is_never_culled(session, tmp_path):
    frame(tmp_path / "a.jpg")
    export = frame(tmp_path / "darktable_exported" / "a.jpg", shift=3)
    assert set(culled(session, tmp_path)) == {"a"} and list(export.parent.iterdir()) == [export]


def test_a_renamed_folder_has_one_file_read_again(session, folder):
    first, tasks = culled(session, folder), session.executor.tasks
    session.executor.described.clear()
    assert culled(session, folder.rename(folder.with_name("renamed"))) == first
    assert (len(session.executor.described), session.executor.tasks) == (1, tasks + 1)


@given(st.lists(st.sampled_from([Tier.KEEP, Tier.LIKELY]), max_size=60), st.integers(0, 70), st.randoms())
def test_a_quota_is_a_prefix_and_highlights_are_a_prefix_of_it(tiers, count, random):
    verdicts = [Verdict(str(id), tier, 0.5, str(id), 1, 1, ["sharp"]) for id, tier in enumerate(tiers)]
    order = random.sample([verdict.photo for verdict in verdicts], len(verdicts))
    limited = quota.apply_quota(verdicts, order[:count])
    after = {verdict.photo: verdict.tier for verdict in quota.with_highlights(limited, order)}
    assert [after[id] for id in order] == sorted(after.values(), key=list(Tier).index)
    counts, kept = Counter(after.values()), min(count, len(tiers))
    assert counts[Tier.LIKELY] == len(tiers) - kept and abs(counts[Tier.OUTSTANDING] - 0.15 * kept) <= 0.5
    assert quota.apply_quota(limited, {one.photo for one in verdicts if one.tier is Tier.KEEP}) == verdicts


@given(st.lists(st.builds(quota.Claim, *[st.integers(0, 9)] * 3, st.floats(0, 1)), max_size=6), st.integers(0, 90))
def test_a_shared_quota_is_met_and_gives_each_shoot_a_keeper_first(claims, count):
    shares, fixed = quota.share_out(claims, count), sum(claim.fixed for claim in claims)
    assert sum(shares) == max(fixed, min(count, sum(sum(claim[:3]) for claim in claims)))
    if count >= fixed + len(claims):
        assert all(share for share, claim in zip(shares, claims, strict=True) if claim.keepers)
