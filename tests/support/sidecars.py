"""Photos, sidecars and an XMP reader that shares no code with the product."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

from PIL import Image

from bridge.culling.verdict import Tier, Verdict
from bridge.sidecars.reading import Reader
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DECLARATIONS = """xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:darktable="http://darktable.sf.net/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 xmlns:xmpDM="http://ns.adobe.com/xmp/1.0/DynamicMedia/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" xmlns:odd="http://example.org/odd/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:acdsee="http://ns.acdsee.com/iptc/1.0/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/" """
IMPORTED = 'darktable:xmp_version="5" darktable:import_timestamp="1" darktable:change_timestamp="-1" xmp:Rating="1"'


def block(attributes="", body=""):
    return f'<rdf:Description rdf:about="" {DECLARATIONS} {attributes}>\n{body}\n</rdf:Description>'


def packet(attributes="", body="", before="", after=""):
    blocks = before + block(attributes, body) + after
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF xmlns:rdf="{RDF}">\n{blocks}\n</rdf:RDF>\n</x:xmpmeta>\n'


def array(name, *items, kind="Bag"):
    return f"<{name}><rdf:{kind}>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:{kind}></{name}>"


def photo(path, **options):
    """A small JPEG, whatever its name says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.effect_noise((48, 32), 60).convert("RGB").save(path, "JPEG", **options)
    return path


def verdict(tier=Tier.KEEP, name="p", stack="s", rank=1, size=1, reasons=("sharpest of 4",)):
    return Verdict(name, tier, 0.8, stack, rank, size, list(reasons))


def stored(stored_journal):
    return json.loads(json.dumps(stored_journal))


def applied(writer, plan):
    """Writes the sidecars and the folder's file, as the pipeline does."""
    done = writer.apply(plan)
    writer.lists.write([writer.lists.lines_after(done)], {})
    return done


def cull(files, tier=Tier.KEEP, stored_journal=None, settings=None, **options):
    with Writer(SidecarSettings(**settings or {})) as writer:
        return applied(writer, writer.plan(files, verdict(tier), stored(stored_journal), **options))


def undo(files, stored_journal=None):
    with Writer(SidecarSettings()) as writer:
        return applied(writer, writer.plan_undo(files, stored(stored_journal)))


def state(files, stored_journal=None):
    return Reader().state(files, stored(stored_journal))


def shown(plan):
    """The marks that a planned photo shows: the photographer's, over those of the verdict."""
    return plan.state.marks.over(SidecarSettings().marks(plan.request.verdict))


def facts(data):
    """Every value of a packet with its path, counted. A simple value reads the same as attribute and as element."""
    found = Counter()

    def walk(element, path):
        for name, text in element.items():
            found[(*path, name), text] += 1
        if len(element) == 0 and (len(path) > 1 or element.text is not None or not element.items()) and path:
            found[path, element.text or ""] += 1
        for number, child in enumerate(element):
            walk(child, (*path, child.tag, number) if child.tag == f"{{{RDF}}}li" else (*path, child.tag))

    for description in next(ElementTree.fromstring(data.rstrip(b"\0")).iter(f"{{{RDF}}}RDF")):
        walk(description, ())
    return found


def values(path, name):
    """The texts of the top-level property with this local name."""
    found = facts(path.read_bytes())
    return [text for (where, text) in found.elements() if where[0].endswith("}" + name) and text.strip()]


def change(path, name, value):
    """Sets or removes a simple property as an editor would, leaving the rest."""
    text = re.sub(rf'\s{name}="[^"]*"', "", path.read_text("utf-8"))
    if value is not None:
        declaration = re.search(rf'xmlns:{name.split(":")[0]}="[^"]*"', DECLARATIONS)[0]
        added = f'<rdf:Description rdf:about="" {declaration} {name}="{value}"/>'
        text = text.replace("</rdf:RDF>", added + "</rdf:RDF>")
    path.write_text(text, "utf-8")


def add(path, body):
    path.write_text(path.read_text("utf-8").replace("</rdf:RDF>", block(body=body) + "</rdf:RDF>"), "utf-8")


def set_colours(path, *numbers):
    text = re.sub(r"<darktable:colorlabels.*?</darktable:colorlabels>", "", path.read_text("utf-8"), flags=re.DOTALL)
    added = block(body=array("darktable:colorlabels", *numbers, kind="Seq")) if numbers else ""
    path.write_text(text.replace("</rdf:RDF>", added + "</rdf:RDF>"), "utf-8")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def listed(folder):
    """The last line for each photo in the folder's file, by id."""
    rows = map(json.loads, (folder / "cullbridge.jsonl").read_text().splitlines())
    return {row["photo"]: row for row in rows if "photo" in row}


def embed(path, attributes):
    """Gives a JPEG this XMP, and leaves its image data as it is."""
    data, name = path.read_bytes(), b"http://ns.adobe.com/xap/1.0/\0"
    if data[6:].startswith(name):
        data = data[:2] + data[4 + int.from_bytes(data[4:6]) :]
    body = name + packet(attributes).encode()
    path.write_bytes(data[:2] + b"\xff\xe1" + (len(body) + 2).to_bytes(2) + body + data[2:])
