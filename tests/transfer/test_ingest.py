import errno
import os
import shutil
import threading
from dataclasses import replace

import pytest
from PIL import Image

from bridge.errors import CullbridgeError
from bridge.library import Stage
from bridge.transfer import copying
from bridge.transfer.ingest import Ingest, IngestOptions
from tests.support.cards import card, contents, ordeal
from tests.support.photo_files import write
from tests.support.shoots import cullbridge, frame, rows, snapshot


@pytest.fixture
def tmp_path(tmp_path):
    return tmp_path.resolve()


@pytest.fixture
def job(tmp_path):
    return tmp_path / "job"


def copy(session, cards, to, **options):
    ingest = Ingest(session, cards, to, IngestOptions(**{"cull": None, **options}))
    list(ingest.run(session))
    return ingest.rows()


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_two_cards_reach_two_disks_and_are_culled_and_a_repeat_changes_nothing(tmp_path, job, home):
    one, two = card(tmp_path / "A", raw=True), card(tmp_path / "B", "Test Two", start=5)
    rating = '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    rating += '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"/></rdf:RDF></x:xmpmeta>'
    (two / "DCIM/100TEST/IMG_0002.JPG.xmp").write_text(rating)
    with Image.open(in_camera := two / "DCIM/100TEST/IMG_0003.JPG") as photo:
        photo.copy().save(in_camera, exif=photo.getexif(), xmp=rating.replace('"5"', '"2"').encode())
    (home / "settings.toml").write_text('[ingest]\ncreator = "Zoë & Co"\ncopyright = "© <Zoë>"', "utf-8")
    before, arguments = (
        (snapshot(one), snapshot(two)),
        ("ingest", one, two, "--to", job, "--backup", tmp_path / "backup"),
    )
    result = cullbridge(*arguments, "--keep", 3, "--json", "--workers", 1)
    assert result.returncode == 0, result.stderr
    photos = {os.path.basename(row["path"]): row for row in rows(result) if "path" in row}
    assert sorted(photos) == [f"IMG_000{number}{end}" for number in "123" for end in ("-2.JPG", ".RAF")]
    assert photos["IMG_0002-2.JPG"]["own"]["stars"] == 5
    assert 'xmp:Rating="2"' in (job / "IMG_0003-2.JPG.xmp").read_text("utf-8")
    assert [row["safe"] for row in rows(result) if "card" in row] == [True, True]
    assert contents(job) == contents(tmp_path / "backup") == contents(one, two)
    assert {"IMG_0001.WAV", "IMG_0001-2.WAV", "C0001.MP4", "C0001-2.MP4"} <= set(names(tmp_path / "backup"))
    for sidecar in job.glob("*.xmp"):
        assert "Zoë &amp; Co" in sidecar.read_text("utf-8") and "© &lt;Zoë&gt;" in sidecar.read_text("utf-8")

    copied = snapshot(job), snapshot(tmp_path / "backup")
    again = cullbridge(*arguments, "--workers", 1)
    assert again.returncode == 0 and again.stdout.count("every file is safely in") == 4
    assert (snapshot(job), snapshot(tmp_path / "backup")) == copied
    assert (snapshot(one), snapshot(two)) == before


def test_fifty_kills_and_pulled_cards_lose_double_and_half_write_nothing(tmp_path):
    untouched = contents(card(tmp_path / "twin", "Test A", 30, raw=True))
    landed, cards = ordeal(tmp_path, 50, "--no-cull")
    assert landed["killed"] >= 10 and landed["pulled"] >= 10
    assert contents(cards[0]) == untouched and len(names(cards[0])) == 64


def test_kills_and_pulled_cards_during_the_cull_leave_every_photo_copied_once_and_rated(tmp_path):
    assert ordeal(tmp_path, 5, photos=8)[0].total() == 5


def test_photos_are_culled_while_the_copying_goes_on_and_older_ones_are_left_alone(session, tmp_path, job, monkeypatch):
    old, culled, pour = (
        frame(job / "last year" / "old.jpg", "rocket", -(10**7)),
        threading.Event(),
        copying.Copier._pour,
    )

    def slow_video(self, source, *rest):
        assert source.path.suffix != ".MP4" or culled.wait(120)
        return pour(self, source, *rest)

    def progress(stage, *_):
        if stage is Stage.COPYING and list(job.glob("*.xmp")):
            culled.set()

    monkeypatch.setattr(copying.Copier, "_pour", slow_video)
    ingest = Ingest(session, [card(tmp_path / "A")], job, IngestOptions())
    outcomes = list(ingest.run(replace(session, progress=progress)))
    assert len(outcomes) == 3
    written = [(change.path, change.action) for outcome in outcomes for change in outcome.changes]
    assert sorted(written) == [(path, "create") for path in sorted(job.glob("*.xmp"))]
    assert ingest.rows()[0]["safe"] and os.listdir(old.parent) == [old.name]


@pytest.mark.parametrize("rename", ["", "{job}_{sequence}"])
@pytest.mark.parametrize("together", [True, False])
def test_raw_and_jpeg_from_two_slots_keep_one_name_beside_another_camera_s(session, tmp_path, job, together, rename):
    other, raws = card(tmp_path / "other", "Test Two", start=-900), card(tmp_path / "raws", raw=True)
    (jpegs := tmp_path / "jpegs").mkdir()
    for path in raws.rglob("IMG*.JPG"):
        shutil.move(path, jpegs)
    for cards in [[other, raws, jpegs]] if together else [[other], [raws], [jpegs]]:
        assert all(row["safe"] for row in copy(session, cards, job, backup=tmp_path / "backup", rename=rename))
    assert contents(job) == contents(other, raws, jpegs) and names(job) == names(tmp_path / "backup")
    assert all(raw.with_suffix(".JPG").read_bytes() in raw.read_bytes() for raw in job.glob("*.RAF"))


def test_two_slots_with_the_same_files_give_one_copy_but_twins_on_one_card_both_arrive(session, tmp_path, job):
    one = card(tmp_path / "A")
    shutil.copy(one / "DCIM/100TEST/IMG_0001.JPG", one / "DCIM/100TEST/IMG_0009.JPG")
    two = shutil.copytree(one, tmp_path / "B")
    for _ in range(2):
        assert all(row["safe"] for row in copy(session, [one, two], job))
        assert names(job) == ["C0001.MP4", "IMG_0001.JPG", "IMG_0001.WAV", *(f"IMG_000{n}.JPG" for n in "239")]


def test_a_template_numbers_by_time_across_cards_resumes_alike_and_goes_on(session, tmp_path, job):
    cards = [card(tmp_path / "A", "Test A/1", 2), card(tmp_path / "B", "Test B", 2, start=30)]
    options = {"rename": "{Date}/{job}-{seq:3} {camera}", "job": "Lee: day 1"}
    copy(session, cards, job, **options)
    photos = [f"20240601/Lee- day 1-00{n} Test {body}.JPG" for n, body in enumerate(["A-1", "B", "A-1", "B"], 1)]
    assert [name for name in names(job) if name.endswith("JPG")] == photos
    assert photos[0].replace("JPG", "WAV") in names(job)
    whole = names(job)
    (job / photos[2]).unlink()
    assert sum(row["disks"][0]["copied"] for row in copy(session, cards, job, **options)) == 1
    assert names(job) == whole
    frame(cards[0] / "DCIM/100TEST/IMG_0003.JPG", "rocket", 4000, camera="Test A")
    copy(session, cards[:1], job, **options)
    assert set(names(job)) - set(whole) == {"20240601/Lee- day 1-007 Test A.JPG"}


def test_a_renamed_or_edited_copy_counts_and_a_damaged_one_is_neither_trusted_nor_replaced(session, tmp_path, job):
    one = card(tmp_path / "A")
    copy(session, [one], job)
    (job / "IMG_0002.JPG").rename(job / "best.jpg")
    data = (job / "IMG_0001.JPG").read_bytes()
    write(job / "IMG_0001.JPG", data[:2] + b"\xff\xfe\x00\x06note" + data[2:])
    damaged = write(job / "C0001.MP4", (job / "C0001.MP4").read_bytes()[:-1] + b"?").read_bytes()
    (disk,) = copy(session, [one], job)[0]["disks"]
    assert (disk["copied"], disk["present"], disk["changed"], disk["safe"]) == (1, 3, 1, True)
    assert (job / "C0001.MP4").read_bytes() == damaged and (job / "C0001-2.MP4").exists()


@pytest.mark.parametrize(("fault", "words"), [("full", "disk is full"), ("corrupt", "read back differently")])
def test_a_failing_backup_disk_is_named_and_does_not_stop_the_other(session, tmp_path, job, monkeypatch, fault, words):
    one, backup, checksum = card(tmp_path / "A"), tmp_path / "backup", copying.checksum_on_disk

    def failing(path, *how):
        if path.parent == backup and fault == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        return checksum(path, *how) + (path.parent == backup)

    with monkeypatch.context() as patch:
        patch.setattr(copying, "checksum_on_disk", failing)
        (row,) = copy(session, [one], job, backup=backup)
    assert [disk["safe"] for disk in row["disks"]] == [True, False] and words in row["disks"][1]["cause"]
    assert not row["safe"] and not os.listdir(backup)
    (row,) = copy(session, [one], job, backup=backup)
    assert [disk["copied"] for disk in row["disks"]] == [0, 5] and names(job) == names(backup)


def test_a_request_that_could_write_to_a_card_or_outside_the_folder_is_refused(session, tmp_path, job):
    one = card(tmp_path / "A")
    before = snapshot(tmp_path)
    (tmp_path / "empty").mkdir()
    for cards, to, options, words in [
        ([one], one / "copies", {}, "overlap"),
        ([one], tmp_path, {}, "overlap"),
        ([one], job, {"backup": job / "backup"}, "overlap"),
        ([tmp_path / "empty"], job, {}, "holds no files"),
        ([tmp_path / "absent"], job, {}, "does not exist"),
        *(([one], job, {"rename": bad}, "cannot name") for bad in ("../{name}", "/{name}", "{lens}", "{name", "C:x")),
    ]:
        with pytest.raises(CullbridgeError, match=words):
            Ingest(session, cards, to, IngestOptions(**options))
    assert snapshot(tmp_path) == before and not job.exists()


@pytest.mark.parametrize("keep", [(), ("--keep", 1)])
def test_a_card_in_a_new_subfolder_joins_the_shoot_of_a_culled_job(session, tmp_path, job, keep):
    for number, scene in enumerate(("coffee", "chelsea")):
        frame(job / "first" / f"{scene}.jpg", scene, number * 600)
    other_day = frame(job / "first" / "rocket.jpg", "rocket", 3 * 86400)
    frame(tmp_path / "card" / "astronaut.jpg", "astronaut", 300, camera="Second")
    cullbridge("cull", job, "--keep", 2, "--workers", 1)
    before = {shoot.id: shoot.keep for shoot in session.store.photos.shoots([job])}

    def ingest(card, to):
        result = cullbridge("ingest", tmp_path / card, "--to", to, *keep, "--json", "--workers", 1)
        assert result.returncode == 0, result.stderr
        (shoot,) = session.store.photos.shoots([to])
        return shoot, [row["path"] for row in rows(result) if "path" in row]

    joined, culled = ingest("card", job / "second")
    assert joined.keep == before[joined.id] + bool(keep)
    assert len(culled) == (1 if keep else 3) and str(other_day) not in culled
    frame(tmp_path / "next card" / "field.jpg", "hubble_deep_field", 400)
    assert ingest("next card", tmp_path / "other job")[0].id not in before


def test_a_card_that_lies_in_the_culled_folder_gets_no_sidecar(session, job):
    source = card(job / "card", raw=True)
    before = snapshot(source)
    list(Ingest(session, [source], job / "copy", IngestOptions(rename="{date}_{name}", culled=[job])).run(session))
    assert snapshot(source) == before and list((job / "copy").glob("*.xmp"))
