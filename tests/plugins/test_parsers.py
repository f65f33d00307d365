"""The Lua that both plugins share, under the Lua version of each."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.verdict import Tier
from bridge.editors.install import install
from bridge.sidecars.xmp import Document, xml_safe
from tests import needs
from tests.sidecars.kit import cull, packet, photo

OURS = "urn:cullbridge:xmp/"

scalars = st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e15, 1e15) | st.text()
tables = st.recursive(
    st.lists(scalars, min_size=1),
    lambda inner: st.lists(inner | scalars, min_size=1) | st.dictionaries(st.text(), inner | scalars),
    max_leaves=8,
)


@pytest.fixture(scope="module", params=["lua51", "lua54"])
def lua(request, tmp_path_factory):
    """Calls an expression over the modules with some arguments, and gives the result by way of JSON."""
    runtime = needs.module(f"lupa.{request.param}").LuaRuntime(encoding=None)
    folder = install("lightroom", tmp_path_factory.mktemp("modules"))
    runtime.execute(b"package.path = ... .. '/?.lua'", bytes(folder))
    modules = "".join(f'local {name} = require "cb_{name}" ' for name in ("json", "xmp", "sidecar", "stacks"))

    def call(expression, *arguments):
        text = runtime.execute(f"{modules} return json.encode(({expression}))".encode(), *arguments)
        return json.loads(text.decode(errors="replace"))

    return call


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    file = photo(tmp_path_factory.mktemp("shoot") / "a.jpg")
    cull([file], Tier.LIKELY)
    cull([file], keywords=["Topics|花"])
    return Path(f"{file}.xmp").read_bytes()


@given(tables, st.booleans(), st.sampled_from([None, 2]))
def test_json_agrees_with_python(lua, value, ascii_only, indent):
    assert lua("json.decode(...)", json.dumps(value, ensure_ascii=ascii_only, indent=indent).encode()) == value


@pytest.mark.parametrize(
    "text", ["", "[1,]", "[1 2]", '{"a" 1}', '["\\x"]', "[0x10]", "[1]]", "[" * 100_000, '"a"', "[-]"]
)
def test_broken_json_gives_nothing(lua, text):
    assert lua("json.decode(...)", text.encode()) is None


@given(st.text().map(xml_safe), st.lists(st.text(min_size=1).map(xml_safe), min_size=1, unique=True))
def test_xmp_values_agree_with_lxml(lua, text, items):
    document = Document()
    document.set("cullbridge:Reasons", text)
    document.set("cullbridge:List", items)
    found = lua("xmp.properties(...)", bytes(document))
    assert (found[OURS + "Reasons"], found[OURS + "List"]) == (text, items)


def test_real_sidecars_read_as_lxml_reads_them(lua):
    for sample in needs.shared("xmp").glob("*/*.xmp"):
        document, found = Document(sample.read_bytes()), lua("xmp.properties(...)", sample.read_bytes())
        assert found.get("http://ns.adobe.com/xap/1.0/Rating") == document.get("xmp:Rating"), sample
        assert found.get("http://purl.org/dc/elements/1.1/subject", []) == document.items("dc:subject"), sample


def test_a_verdict_reads_the_same_after_exiftool_has_rewritten_it(lua, written, tmp_path):
    (tmp_path / "a.xmp").write_bytes(written)
    subprocess.run([needs.program("exiftool"), "-q", "-XMP:Title=x", tmp_path / "a.xmp"], check=True)
    before, after = (
        lua('sidecar.parse(..., "darktable")', data) for data in (written, (tmp_path / "a.xmp").read_bytes())
    )
    assert before == after and before["keywords"] == ["Topics|花"]
    assert before["claims"]["stars"] == {"value": 4, "origin": "verdict", "earlier": [3]}


def test_text_that_only_looks_like_a_verdict_is_none(lua, written):
    quoted = written.decode().replace("<", "&lt;")
    for body in (
        f"<odd:a>{quoted}</odd:a>",
        f"<odd:a><![CDATA[{written.decode()}]]></odd:a>",
        f"<!--{written.decode()}-->",
    ):
        assert lua('sidecar.parse(..., "darktable")', packet(body=body).encode()) is None


@given(
    st.integers(0, 1200), st.integers(0, 12), st.binary(max_size=3) | st.sampled_from([b".5", b"9", b"&quot;", b"["])
)
def test_a_damaged_sidecar_never_raises_or_gives_a_rating_that_hangs_darktable(lua, written, start, length, noise):
    verdict = lua('sidecar.parse(..., "darktable")', written[:start] + noise + written[start + length :])
    assert verdict is None or verdict["claims"].get("stars", {"value": 0})["value"] in range(-1, 6)


@given(st.lists(st.tuples(st.integers(1, 5), st.booleans(), st.booleans()), min_size=1, max_size=8))
def test_every_keeper_leads_and_a_captures_files_stay_together(lua, files):
    members = [
        {"capture": f"c{rank}", "rank": rank, "keeper": keeper, "raw": raw, "path": str(number)}
        for number, (rank, keeper, raw) in enumerate(files)
    ]
    groups = lua("stacks.arrange(json.decode(...))", json.dumps(members).encode())
    assert sorted(member["path"] for group in groups for member in group) == [member["path"] for member in members]
    assert sum(len({member["capture"] for member in group}) for group in groups) == len({rank for rank, *_ in files})
    keepers = {member["capture"] for member in members if member["keeper"]}
    assert {group[0]["capture"] for group in groups} == (keepers or {f"c{min(files)[0]}"})
