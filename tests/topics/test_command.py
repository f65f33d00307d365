import base64
import io
import re
import shutil
import sys

import lxml.html
import pytest
from PIL import Image

from bridge.folders import settings_path
from tests.support.shoots import SCENES, cullbridge, frame, rows, shoot, snapshot


@pytest.fixture
def folder(tmp_path):
    return shoot(tmp_path / "archive", SCENES, frames=2)


def topics(*arguments):
    return cullbridge("topics", "--workers", 1, *arguments)


def by_name(result):
    return {row["path"].replace("\\", "/").rpartition("/")[2]: row for row in rows(result)}


def test_rows_labels_and_a_bad_file(folder):
    (folder / "bad.jpg").write_bytes(b"words")
    before = snapshot(folder)
    result = topics(folder, "--json")
    found = by_name(result)
    assert result.returncode == 1 and "error" in found.pop("bad.jpg")
    assert len(found) == 8 and all({"path", "topic", "labels"} <= row.keys() for row in found.values())
    assert (found["chelsea0.jpg"]["labels"][0], found["coffee0.jpg"]["labels"][0]) == ("cats", "cafés")
    assert found["chelsea0.jpg"]["topic"] == found["chelsea1.jpg"]["topic"]
    assert snapshot(folder) == before


def test_the_labels_method_gives_inceptions_own_five(folder):
    found = by_name(topics(folder, "--json", "--method", "LABELS"))
    assert all(len(row["labels"]) == 5 for row in found.values())
    assert "espresso" in found["coffee0.jpg"]["labels"] and "tabby" in found["chelsea0.jpg"]["labels"]
    assert found["coffee0.jpg"]["topic"] == found["coffee1.jpg"]["topic"] != found["chelsea0.jpg"]["topic"]


def test_objects_name_several_things_in_a_photo(tmp_path):
    for scene in ("astronaut", "coffee"):
        frame(tmp_path / f"{scene}.jpg", scene)
    found = by_name(topics(tmp_path, "--json", "--objects"))
    assert found["astronaut.jpg"]["labels"][0] == "person"
    assert {"cup", "spoon"} <= set(found["coffee.jpg"]["labels"])


def test_more_like_a_photo_from_elsewhere(folder, tmp_path):
    example = tmp_path / "example.png"
    Image.open(folder / "chelsea0.jpg").rotate(25).convert("L").save(example)
    assert next(iter(by_name(topics(folder, "--json", "--like", example)))).startswith("chelsea")


def test_the_report_stands_alone_and_names_stay_text(folder, tmp_path):
    name = "a&b's.jpg" if sys.platform == "win32" else '"><script>alert(1)<script>.jpg'
    shutil.move(folder / "rocket0.jpg", folder / name)
    (folder / "rocket1.jpg").unlink()
    result = topics(folder, "--report", tmp_path / "report.html")
    assert result.returncode == 0 and "7 photos in" in result.stdout and "Rare and unusual" in result.stdout
    page = lxml.html.parse(tmp_path / "report.html")
    assert not page.xpath("//script | //link") and name in page.xpath("//figcaption/text()")
    sources = page.xpath("//img/@src")
    assert len(sources) >= 8
    for source in sources:
        assert Image.open(io.BytesIO(base64.b64decode(source.removeprefix("data:image/jpeg;base64,")))).width > 100


def test_a_report_never_replaces_a_photo(folder):
    before = snapshot(folder)
    result = topics(folder, "--report", folder / "coffee0.jpg")
    assert result.returncode == 2 and ".html" in result.stderr and snapshot(folder) == before


def test_keywords_go_to_the_sidecars_on_request_and_come_out_again(folder):
    sidecar = folder / "chelsea0.jpg.xmp"
    assert cullbridge("cull", "--workers", 1, folder).returncode == 0
    assert "Topics" not in sidecar.read_text("utf-8")
    topic = by_name(topics(folder, "--json", "--keywords"))["chelsea0.jpg"]["topic"]
    assert f"Topics|{topic.replace(', ', ' + ')}<" in sidecar.read_text("utf-8")
    before = snapshot(folder)
    cullbridge("cull", "--workers", 1, folder)
    assert snapshot(folder) == before
    topics(folder, "--remove-keywords")
    assert "Topics" not in sidecar.read_text("utf-8")


def test_an_archive_that_was_never_culled_gets_keywords_and_no_stars(folder):
    before = snapshot(folder)
    assert topics(folder, "--remove-keywords").returncode == 0 and snapshot(folder) == before
    assert topics(folder, "--keywords").returncode == 0
    text = (folder / "chelsea0.jpg.xmp").read_text("utf-8")
    assert "Topics|" in text and "Label" not in text and not re.search('Rating="[1-5]', text)
    assert cullbridge("undo", folder).returncode == 0 and snapshot(folder) == before


def test_chapters_and_a_clock_set_by_hand(tmp_path):
    frame(tmp_path / "a.jpg", "coffee", 0)
    frame(tmp_path / "b.jpg", "coffee", 3600, shift=5, camera="X-T5")
    assert [row["chapter"] for row in rows(topics(tmp_path, "--chapters", "--json"))] == [1, 2]
    settings_path().write_text('[chapters]\nclock_offsets = { "X-T5" = -3590 }\n')
    output = topics(tmp_path, "--chapters").stdout
    assert "X-T5: clock moved by -3590 seconds" in output and "2 photos" in output


def test_a_renamed_topic_and_chapter_keep_their_names(folder):
    old = by_name(topics(folder, "--json"))["chelsea0.jpg"]["topic"]
    refused = topics(folder, "--rename", "no such=Pets")
    assert refused.returncode == 2 and old in refused.stderr
    assert "Pets" in topics(folder, "--rename", f"{old.upper()}=Pets").stdout
    row = by_name(topics(folder, "--json", "--chapters"))["chelsea0.jpg"]
    assert row["topic"] == "Pets"
    assert "Noon" in topics(folder, "--chapters", "--rename", f"{row['chapter_name']}=Noon").stdout


def test_an_empty_folder(tmp_path):
    result = topics(tmp_path, "--report", tmp_path / "report.html")
    assert (result.returncode, result.stdout) == (0, "0 photos in 0 topics.\n")
