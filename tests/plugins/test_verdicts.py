"""How both plugins read a verdict, under the Lua version of each."""

import itertools
import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import Marks
from bridge.sidecars.ownership.buckets import placement
from bridge.sidecars.settings import SidecarSettings
from tests.support import needs
from tests.support.editor_shoots import write_verdict
from tests.support.sidecars import array, packet, photo

READ = """(function(name, sidecar_text, folder_text)
  local files = { ["/a.jpg.xmp"] = sidecar_text, ["/cullbridge.jsonl"] = folder_text }
  return sidecar.read({ name = name, read = function(path) return files[path] end }, "/a.jpg", {})
end)(...)"""

# As release 0.2.0 wrote it.
LEDGER = {
    "dialect": "darktable",
    "claims": {
        "stars": {"value": 4, "origin": "verdict", "wrote": "4", "replaced": [None], "earlier": [3]},
        "label": {"value": "green", "origin": "verdict", "wrote": ["2"], "replaced": [None, None, None]},
    },
    "keywords": ["Topics|花"],
}
FORMAT_1 = packet(
    f"""xmlns:cullbridge="urn:cullbridge:xmp/" xmp:Rating="4" cullbridge:Version="1" cullbridge:Bucket="keep"
    cullbridge:Score="0.816" cullbridge:Stack="s" cullbridge:Rank="2" cullbridge:StackSize="4" cullbridge:Photo="p"
    cullbridge:Reasons="sharp; smiling" cullbridge:Ledger='{json.dumps(LEDGER)}'""",
    array("darktable:colorlabels", 2, kind="Seq"),
).encode()


def files_of(file):
    return Path(f"{file}.xmp").read_bytes(), file.with_name("cullbridge.jsonl").read_bytes()


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    file = photo(tmp_path_factory.mktemp("shoot") / "a.jpg")
    write_verdict([file], Tier.LIKELY, "s", 3)
    write_verdict([file], Tier.KEEP, "s", 2, keywords=["Topics|花"], moments=["kiss"])
    return files_of(file)


def test_a_sidecar_of_format_1_still_opens(lua):
    found = lua(READ, b"darktable", FORMAT_1)
    shown = [found[key] for key in ("bucket", "score", "rank", "size", "reasons", "keywords")]
    assert shown == ["keep", "0.82", 2, 4, "sharp; smiling", ["Topics|花"]]
    assert found["claims"]["stars"] == {"value": 4, "origin": "verdict", "earlier": [3]}
    assert lua(READ, b"darktable", FORMAT_1.replace(b'Rating="4"', b'Rating="5"'))["claims"]["stars"]["value"] == 5


def test_a_verdict_reads_the_same_after_exiftool_has_rewritten_it(lua, written, tmp_path):
    (tmp_path / "a.xmp").write_bytes(written[0])
    subprocess.run([needs.program("exiftool"), "-q", "-XMP:Title=x", tmp_path / "a.xmp"], check=True)
    before = lua(READ, b"darktable", *written)
    assert before == lua(READ, b"darktable", (tmp_path / "a.xmp").read_bytes(), written[1])
    assert (before["keywords"], before["moments"], before["claims"]["stars"]["value"]) == (["Topics|花"], ["kiss"], 4)


def test_a_line_that_is_cut_short_gives_way_to_the_one_before(lua, written):
    assert lua(READ, b"darktable", written[0], written[1][:-20])["bucket"] == "maybe"
    assert lua(READ, b"darktable", written[0]) is None


def test_text_that_only_looks_like_a_verdict_is_none(lua):
    text = FORMAT_1.decode()
    for body in (f"<odd:a>{text.replace('<', '&lt;')}</odd:a>", f"<odd:a><![CDATA[{text}]]></odd:a>", f"<!--{text}-->"):
        assert lua(READ, b"darktable", packet(body=body).encode()) is None


@given(
    st.integers(0, 1500), st.integers(0, 12), st.binary(max_size=3) | st.sampled_from([b".5", b"9", b"&quot;", b"["])
)
def test_damage_never_raises_or_gives_a_rating_that_hangs_darktable(lua, written, start, length, noise):
    def damaged(data):
        return data[: start % len(data)] + noise + data[start % len(data) + length :]

    for files in ([damaged(FORMAT_1)], [damaged(written[0]), written[1]], [written[0], damaged(written[1])]):
        found = lua(READ, b"darktable", *files)
        assert found is None or found["claims"].get("stars", {"value": 0})["value"] in range(-1, 6)


@pytest.mark.parametrize(("score", "rank", "shown"), [(b"0.996", b"9" * 30, ["1.00", 1]), (b"x", b"", ["", 1])])
def test_numbers_are_shown_rounded_or_not_at_all(lua, score, rank, shown):
    found = lua(READ, b"darktable", FORMAT_1.replace(b"0.816", score).replace(b'Rank="2', b'Rank="' + rank))
    assert [found["score"], found["rank"]] == shown


@pytest.mark.parametrize("settings", [{}, {"stars": {"outstanding": 3, "keep": 3, "likely": 2, "unlikely": 1}}])
@pytest.mark.parametrize("tier", Tier)
def test_the_plugins_put_a_photo_in_the_same_bucket_as_the_page(lua, tmp_path, tier, settings):
    file = photo(tmp_path / "a.jpg")
    said = write_verdict([file], tier, "s", 1, settings)
    read = json.dumps(lua(READ, b"lightroom", *files_of(file))).encode()
    code = """(function(own, read)
      local records = {}
      for field, value in pairs(json.decode(own)) do records[field] = { value = value, owner = "theirs" } end
      return ownership.bucket({ blank = { stars = 0, label = "", flag = 0 } }, records, json.decode(read))
    end)(...)"""
    for own in itertools.product([None, *range(6)], [None, "", "green", "yellow", "red", "blue"], [None, -1, 0, 1]):
        expected = placement(said, Marks(*own), SidecarSettings(**settings)).name
        assert lua(code, json.dumps(vars(Marks(*own))).encode(), read) == expected, own


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"\\nas\photos\2024\a.CR3", r"\\nas\photos\2024\a.CR3"),  # the catalog itself names this folder by its share
        (r"\\nas\photos\2025\a.CR3", r"Z:\2025\a.CR3"),
        (r"\\nas\photos", "Z:"),
        (r"\\nas\photos2\a.CR3", r"\\nas\photos2\a.CR3"),
    ],
)
def test_a_share_is_named_as_the_editor_names_it(lua, path, expected):
    aliases = [
        {"real": r"\\nas\photos\2024", "known": r"\\nas\photos\2024"},
        {"real": "\\\\nas\\photos\\", "known": "Z:\\"},
    ]
    code = "client.localise({ aliases = json.decode((...)) }, (select(2, ...)))"
    assert lua(code, json.dumps(aliases).encode(), path.encode()) == expected
