"""The Lua that both plugins share, under the Lua version of each."""

import json
import ntpath
import posixpath
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.sidecars.xmp.packet import Document, xml_safe
from tests.support import needs
from tests.support.sidecars import packet

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
OURS = "urn:cullbridge:xmp/"

scalars = st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e15, 1e15) | st.text()
tables = st.recursive(
    st.lists(scalars, min_size=1),
    lambda inner: st.lists(inner | scalars, min_size=1) | st.dictionaries(st.text(), inner | scalars),
    max_leaves=8,
)


@given(tables, st.booleans(), st.sampled_from([None, 2]))
def test_json_agrees_with_python(lua, value, ascii_only, indent):
    assert lua("json.decode(...)", json.dumps(value, ensure_ascii=ascii_only, indent=indent).encode()) == value


@pytest.mark.parametrize(
    "text", ["", "[1,]", "[1 2]", '{"a" 1}', '["\\x"]', "[0x10]", "[01]", "[1.]", "[1]]", "[" * 100_000, '"a"', "[-]"]
)
def test_broken_json_gives_nothing(lua, text):
    assert lua("json.decode(...)", text.encode()) is None


@given(tables, st.data())
def test_damaged_json_is_refused_or_read_as_python_reads_it(lua, value, data):
    text = json.dumps(value)
    at = data.draw(st.integers(0, len(text)))
    text = text[:at] + data.draw(st.text(',:[]{}" \n', max_size=2)) + text[at + data.draw(st.integers(0, 2)) :]
    found = lua("json.decode(...) ~= nil", text.encode())
    try:
        expected = isinstance(json.loads(text, strict=False), list | dict)
    except ValueError:
        expected = False
    assert found == expected


@given(st.binary())
def test_any_name_survives_json(lua, name):
    assert lua("json.decode(json.encode { (...) })[1] == ...", name)


def test_json_has_limits(lua):
    assert lua("json.decode(...) ~= nil", b"[" * 64 + b"]" * 64)
    for text in (b"[" * 65 + b"]" * 65, b'["' + b"a" * (16 << 20) + b'"]'):
        assert lua("json.decode(...)", text) is None


@pytest.mark.parametrize(
    "body",
    [
        "<odd:a>" * 300 + "</odd:a>" * 300,
        "<odd:a/>" * 500_000,
        "<!---->" * 500_000,
        "<odd:a" + " b=''" * 500_000 + "/>",
        f"<odd:a>{'a' * (32 << 20)}</odd:a>",
    ],
    ids=["depth", "tags", "comments", "attributes", "size"],
)
def test_xmp_has_limits(lua, body):
    assert lua("xmp.properties(...)", packet(body=body).encode()) is None


def test_xml_entities_are_never_expanded(lua):
    text = packet(body="<xmp:Label>&a;&amp;lt;&#x110000;&#65;</xmp:Label>")
    assert lua("xmp.properties(...)", text.encode())["http://ns.adobe.com/xap/1.0/Label"] == "&a;&lt;&#x110000;A"
    for doctype in ('<!DOCTYPE x [<!ENTITY a "b">]>', '<!DOCTYPE x SYSTEM "x.dtd">', "<!DOCTYPE>"):
        assert lua("xmp.properties(...)", (doctype + text).encode()) is None


@given(
    st.dictionaries(st.from_regex(r"[A-Z][a-z]{0,4}", fullmatch=True), st.text().map(xml_safe), max_size=4),
    st.sampled_from(["c", "rdfs", "xmp"]),
    st.sampled_from(["", "\r\n\t", "<!-- <c:A>no</c:A> -->", "<?pi a?>"]),
    st.randoms(),
)
def test_xmp_is_read_however_it_is_laid_out(lua, properties, prefix, filler, random):
    def described(name, value):
        opening = f"<r:Description xmlns:{prefix}='{OURS}'"
        if random.random() < 0.5:
            return f"{opening} {prefix}:{name} = {quoteattr(value)}/>"
        return f"{opening}>{filler}<{prefix}:{name}>{escape(value)}</{prefix}:{name} ></r:Description>"

    text = f"\ufeff<r:RDF xmlns:r='{RDF}'>{filler.join(described(*pair) for pair in properties.items())}</r:RDF>"
    found = lua("xmp.properties(...)", text.encode())
    assert {name.removeprefix(OURS): value for name, value in found.items() if name.startswith(OURS)} == properties
    assert lua("xmp.properties(...)", text.encode()[: random.randrange(len(text.encode()) - 6)]) is None


@given(
    st.text("ab. é%", min_size=1), st.text("ab é%-", min_size=1), st.sampled_from([".JPG", ".cr2", ".Nef", ".mov", ""])
)
def test_a_name_splits_as_python_splits_it(lua, folder, name, suffix):
    kind = {".JPG": "bitmap", ".cr2": "raw", ".Nef": "raw"}.get(suffix, False)
    for system in (posixpath, ntpath):
        path = system.join(system.sep, folder, name + suffix)
        found = lua("{ (paths.split(...)), select(2, paths.split(...)) or false }", path.encode())
        assert found == [system.splitext(path)[0], kind]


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


@given(st.lists(st.tuples(st.integers(1, 5), st.booleans(), st.booleans()), min_size=1, max_size=8))
def test_every_keeper_leads_and_a_captures_files_stay_together(lua, files):
    members = [
        {"capture": f"c{rank}", "rank": rank, "bucket": "keep", "leads": keeper, "raw": raw, "path": str(number)}
        for number, (rank, keeper, raw) in enumerate(files)
    ]
    groups = lua("stacks.arrange(json.decode(...))", json.dumps(members).encode())
    assert sorted(member["path"] for group in groups for member in group) == [member["path"] for member in members]
    assert sum(len({member["capture"] for member in group}) for group in groups) == len({rank for rank, *_ in files})
    keepers = {member["capture"] for member in members if member["leads"]}
    assert {group[0]["capture"] for group in groups} == (keepers or {f"c{min(files)[0]}"})


def test_a_rejected_best_frame_does_not_hide_the_others(lua):
    members = [
        {"capture": bucket, "rank": rank, "bucket": bucket, "leads": False, "raw": False, "path": bucket}
        for rank, bucket in enumerate(["reject", "spare", "maybe"])
    ]
    (group,) = lua("stacks.arrange(json.decode(...))", json.dumps(members).encode())
    assert [member["path"] for member in group] == ["spare", "maybe", "reject"]
