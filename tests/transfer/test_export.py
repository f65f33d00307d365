import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import CullbridgeError
from bridge.transfer.choice import Wanted, choose
from bridge.transfer.export import export
from bridge.transfer.name_list import decoded, match_names
from tests.support.cards import card, contents
from tests.support.shoots import cullbridge, culled, keepers, rate, rows, shoot, snapshot

PHOTOS = {
    "1": ["/job/a/IMG_0001.CR3", "/job/a/IMG_0001.JPG"],
    "2": ["/job/a/IMG_0002.CR3"],
    "3": ["/job/Zoë and Ben 12.jpg"],
    "4": ["/job/a/DSC_0400.NEF"],
    "5": ["/job/b/DSC_0400.ARW"],
}


def stems(choice):
    return {os.path.basename(capture.path).partition(".")[0] for capture in choice.captures}


def test_the_photographer_s_marks_since_the_cull_count_first(session, tmp_path):
    folder = shoot(tmp_path.resolve() / "job")
    kept = keepers(culled(session, folder))
    assert stems(choose(session, folder)) == kept and "astronaut2" not in kept
    rate(folder / "astronaut2.jpg.xmp", 5)
    rate(folder / f"{(dropped := min(kept))}.jpg.xmp", 1)
    before = snapshot(folder)
    assert stems(choose(session, folder)) == kept - {dropped} | {"astronaut2"}
    assert dropped in stems(choose(session, folder, [Wanted.REJECT]))
    assert "astronaut2" in stems(choose(session, folder, stars=5)) <= stems(choose(session, folder))
    assert len(choose(session, folder, [Wanted.KEEP, Wanted.MAYBE, Wanted.REJECT]).captures) == 9
    assert stems(choose(session, folder, names=f"{dropped}, astronaut2")) == {dropped, "astronaut2"}
    assert stems(choose(session, folder, [Wanted.KEEP], names=f"{dropped}, astronaut2")) == {"astronaut2"}
    assert snapshot(folder) == before


def test_every_file_goes_once_with_its_stars_and_without_critique_and_nothing_is_replaced(session, tmp_path):
    folder = tmp_path.resolve() / "job"
    card(folder / "A", raw=True), card(folder / "B", "Test Two", start=5)
    shutil.copytree(folder / "B", folder / "B backup")
    verdicts = culled(session, folder)
    (to := folder / "selects").mkdir()
    (to / "IMG_0003.JPG").write_bytes(b"not ours")
    for states in ({"copied"}, {"present"}):
        done = export(session, choose(session, folder, [Wanted.ALL]).captures, to)
        assert len(done.copies) == 6 and set(done.states) == states and not done.failures
    assert (to / "IMG_0003.JPG").read_bytes() == b"not ours"
    assert contents(folder / "A/DCIM", folder / "B/DCIM") < contents(to) and contents(to).total() == 12
    assert not (to / "cullbridge.jsonl").exists()
    assert all(raw.with_suffix(".JPG").read_bytes() in raw.read_bytes() for raw in to.glob("*.RAF"))
    sidecars = [path.read_text("utf-8") for path in to.glob("*.xmp")]
    assert len(sidecars) == 12 and all("xmp:Rating" in text for text in sidecars)
    critique = {"cullbridge:", *(reason for verdict in verdicts.values() for reason in verdict.reasons)}
    assert not [word for word in critique for text in sidecars if word in text]


def test_the_command_exports_a_list_without_a_cull_and_names_what_it_lacks(tmp_path):
    folder, names = shoot(tmp_path / "job", frames=1), tmp_path / "list.txt"
    names.write_text("COFFEE0, chelsea0.JPG\r\ncake7", "utf-16")
    result = cullbridge("export", folder, "--to", tmp_path / "out", "--names", names, "--json", "--workers", 1)
    assert result.returncode == 1 and "Not found: cake7" in result.stderr, (result.returncode, result.stderr)
    assert sorted(os.listdir(tmp_path / "out")) == ["chelsea0.jpg", "coffee0.jpg"]
    assert rows(result)[-1]["path"] == "cake7"
    assert cullbridge("export", folder, "--to", folder).returncode == 2


@pytest.mark.parametrize(
    "text",
    [
        "IMG_0001.CR3,IMG_0002.CR3,IMG_0009.CR3",
        "img_0001\r\nimg_0002\r\n\r\nimg_0009\r\n",
        "IMG_0001.jpg; IMG_0002.jpg; IMG_0009.jpg;",
        "IMG_0001 IMG_0002\tIMG_0009",
        "IMG_0001., IMG_0002., IMG_0009.",
        '"IMG_0001" OR "IMG_0002" OR "IMG_0009"',
        "1. IMG_0001\n2. IMG_0002-Edit.jpg\n3. IMG_0009",
        "• IMG_0001.JPG\n• IMG_0002.JPG\n• IMG_0009.JPG",
        "0001, 0002 and 0009",
        "We love 0001, 0002 and 0009. See you on 12 May",
        "IMG_0001, IMG_0002,\nIMG_0009",
        "We would love to have IMG_0001 and IMG_0002 in the album and perhaps also IMG_0009.",
        "C:\\Users\\me\\IMG_0001.jpg\nhttps://example.com/g/IMG_0002.jpg?w=900\n/x/IMG_0009.jpg",
        'Favourites of,Zoë\n\nSet,File Name,Note\nDay 1,IMG_0001.jpg,"like DSC_0400, b&w"\nDay 1,IMG_0002.jpg,\nDay 2,'
        "IMG_0009.jpg,400",
        "sep=;\nName;Filename;Size\nZoë;IMG_0001.jpg;400\nZoë;IMG_0002.jpg;1,5\nZoë;IMG_0009.jpg;2",
        "IMG_0001.jpg,400,yes\nIMG_0002.jpg,12,yes\nIMG_0009.jpg,3,no",
        "filename\nIMG_0001\nIMG_0002\nIMG_0009",
    ],
)
def test_a_list_in_any_usual_form(text):
    matches = match_names(decoded(text.encode("utf-8-sig")), PHOTOS)
    assert matches.ids == ["1", "2"] and not matches.ambiguous
    assert len(matches.missing) == 1 and "0009" in matches.missing[0]


def test_names_with_spaces_accents_and_namesakes():
    assert match_names("ZOE\u0308 AND BEN 12.JPG, Zoë and Ben 13.jpg", PHOTOS).ids == ["3"]
    assert match_names("Zoë and Ben 13.jpg\ncake", PHOTOS).missing == ["Zoë and Ben 13.jpg", "cake"]
    both = match_names("DSC_0400.jpg", PHOTOS)
    assert (both.ids, both.ambiguous) == (["4", "5"], ["DSC_0400.jpg"])
    assert match_names("DSC_0400.arw", PHOTOS).ids == match_names("b/DSC_0400", PHOTOS).ids == ["5"]
    assert match_names(decoded("Name,Note\nIMG_0002,très belle".encode("cp1252")), PHOTOS).ids == ["2"]
    with pytest.raises(CullbridgeError, match="UTF-8"):
        match_names(decoded("Zoë and Ben 12.jpg".encode("cp1252")), PHOTOS)


@given(st.text(st.sampled_from(list("IMG_012.jpg ,;\t\n\r\"'/\\:|\0ë")) | st.characters()))
def test_any_text_gives_an_answer_or_a_message(text):
    try:
        assert set(match_names(text, PHOTOS).ids) <= PHOTOS.keys()
    except CullbridgeError as error:
        assert "list" in str(error)


def test_a_later_cull_leaves_an_export_within_the_job_alone(session, tmp_path):
    folder = shoot(tmp_path.resolve() / "job", frames=1)
    culled(session, folder)
    export(session, choose(session, folder, [Wanted.ALL]).captures, folder / "for the client", [folder])
    before = snapshot(folder / "for the client")
    culled(session, folder)
    assert snapshot(folder / "for the client") == before and "coffee0.jpg.xmp" in before


def test_the_keepers_are_those_that_the_folder_shows_though_its_copy_was_culled_otherwise(session, tmp_path):
    folder = shoot(tmp_path.resolve() / "job")
    kept = keepers(culled(session, folder))
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert cullbridge("cull", copy, "--keep", 1).returncode == 0
    assert stems(choose(session, folder)) == stems(choose(session, folder, stars=4)) == kept
    assert len(stems(choose(session, copy.resolve()))) == 1 < len(kept)
