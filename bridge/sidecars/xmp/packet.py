"""An XMP packet, edited in place so that everything we do not know stays as it is.

Properties are named "prefix:Name" with the prefixes of NAMESPACES, and matched by namespace URI.
"""

import copy
import hashlib
import re
from functools import cache

from lxml import etree

from bridge.errors import PhotoError
from bridge.sidecars.xmp.parsing import parse

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "cullbridge": "urn:cullbridge:xmp/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0",
    "MicrosoftPhotoSlash": "http://ns.microsoft.com/photo/1.0/",  # both spellings are in use
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photomechanic": "http://ns.camerabits.com/photomechanic/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
}
for _prefix, _uri in NAMESPACES.items():
    etree.register_namespace(_prefix, _uri)

BLANK = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
  <rdf:Description rdf:about="">
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()

Value = str | list[str] | None  # text, the items of an array, or absent


@cache
def tag_of(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


_ARRAYS = (tag_of("rdf:Bag"), tag_of("rdf:Seq"), tag_of("rdf:Alt"))
_RDF, _ABOUT, _VALUE, _ITEM = map(tag_of, ("rdf:RDF", "rdf:about", "rdf:value", "rdf:li"))
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """File names can hold characters that XML cannot."""
    return text if text.isprintable() else _NOT_XML.sub("\ufffd", text)


@cache
def _starts(beginnings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(tag_of, beginnings))


class Document:
    def __init__(self, data: bytes = BLANK) -> None:
        self._root = parse(data)
        rdf = next(self._root.iter(_RDF), None)
        if rdf is None:
            raise PhotoError("it is XML, but not XMP")
        self._blocks = list(rdf.iterchildren(etree.Element)) or [
            etree.SubElement(rdf, tag_of("rdf:Description"), {_ABOUT: ""})
        ]
        # Where each property stands. Most of those asked for are absent, and the tree is slow to say so.
        self._attributes: dict[str, etree._Element] = {}  # the first block that has it
        self._elements: dict[str, list[etree._Element]] = {}
        for block in reversed(self._blocks):
            self._attributes.update(dict.fromkeys(block.keys(), block))
        for block in self._blocks:
            for element in block.iterchildren(etree.Element):
                self._elements.setdefault(element.tag, []).append(element)
        self._values: dict[str, Value] = {}  # by name, as far as they have been asked for
        self._was: dict[str, Value] = {}  # of those that have been set
        self._digest = ""
        self._restructured = False

    def __bytes__(self) -> bytes:
        tree = self._root.getroottree()
        declared = tree.docinfo.standalone is not None
        return etree.tostring(tree, encoding="UTF-8", xml_declaration=declared) + b"\n"

    def copy(self) -> "Document":
        twin = Document(bytes(self))
        twin._digest = self._digest
        return twin

    def get(self, name: str) -> Value:
        value = self._values.get(name)
        if value is None:
            tag = tag_of(name)
            if tag in self._attributes:
                value = self._values[name] = self._attributes[tag].get(tag)
            elif tag in self._elements:
                value = self._values[name] = _value(self._elements[tag][0])
        return value

    def text(self, name: str) -> str:
        value = self.get(name)
        return first(value) if value else ""

    def items(self, name: str) -> list[str]:
        value = self.get(name)
        return value if isinstance(value, list) else [value] if value else []

    def set(self, name: str, value: Value, array: str = "rdf:Seq") -> None:
        """Changes the property where it stands. `array` is the kind of array to make when there is none yet."""
        if value == (old := self.get(name)):
            return
        self._was.setdefault(name, old)
        self._values[name], self._digest = None, ""
        if value is None:
            self._remove(tag_of(name))
        elif isinstance(value, list):
            self._set_items(tag_of(name), value, array)
        else:
            self._set_text(tag_of(name), xml_safe(value))

    def changed(self) -> bool:
        """Whether `set` has made it say anything else. An empty array says as little as none."""
        pairs = ((old, self.get(name)) for name, old in self._was.items())
        return self._restructured or any(old != new and (old or new or "" in (old, new)) for old, new in pairs)

    def remove_namespace(self, prefix: str) -> None:
        for tag in self._tags((f"{prefix}:",)):
            self._remove(tag)
        self._values, self._digest = {}, ""
        others = {name for element in self._root.iter(etree.Element) for name in element.nsmap if name} - {prefix}
        etree.cleanup_namespaces(self._root, keep_ns_prefixes=list(others))

    def structure(self, name: str) -> etree._Element | None:
        """A copy of a property that is more than text or an array of texts."""
        return copy.deepcopy(self._elements[tag_of(name)][0]) if tag_of(name) in self._elements else None

    def set_structure(self, name: str, element: etree._Element | None) -> None:
        old = self.structure(name)
        if (None if old is None else _shape(old)) != (None if element is None else _shape(element)):
            self._remove(tag_of(name))
            if element is not None:
                self._elements[element.tag] = [_append(self._blocks[0], element)]
            self._values[name], self._digest, self._restructured = None, "", True

    def borrow(self, donor: "Document", only: tuple[str, ...] | None, never: tuple[str, ...]) -> None:
        """Copies the donor's properties, chosen by how their names begin, unless they are here already."""
        for tag in [*donor._attributes, *donor._elements] if only is None else donor._tags(only):
            if tag not in self._attributes and tag not in self._elements and not tag.startswith(_starts(never)):
                self._digest = ""
                if tag in donor._attributes:
                    self._set_text(tag, donor._attributes[tag].get(tag))
                else:
                    self._elements[tag] = [_append(self._blocks[0], copy.deepcopy(donor._elements[tag][0]))]

    def digest(self) -> str:
        """Equal for two packets that say the same, whatever their layout and the order of their properties."""
        if not self._digest:
            found = [repr(comment.text) for comment in self._root.iter(etree.Comment)]
            for block in self._blocks:
                found += [repr((tag, [], text)) for tag, text in block.items() if tag != _ABOUT]
                found += [repr(_shape(child)) for child in block.iterchildren(etree.Element) if not _hollow(child)]
            self._digest = hashlib.blake2b("".join(sorted(found)).encode(), digest_size=8).hexdigest()
        return self._digest

    def _tags(self, beginnings: tuple[str, ...]) -> list[str]:
        starts = _starts(beginnings)
        return [tag for tags in (self._attributes, self._elements) for tag in tags if tag.startswith(starts)]

    def _remove(self, tag: str) -> None:
        if self._attributes.pop(tag, None) is not None:
            for block in self._blocks:
                block.attrib.pop(tag, None)
        for element in self._elements.pop(tag, ()):
            _detach(element)

    def _set_text(self, tag: str, text: str) -> None:
        for element in self._elements.get(tag, ()):
            holder = next(element.iter(_VALUE, _ITEM), element)
            holder[:] = []
            holder.text = text
        if tag in self._attributes:
            for block in self._blocks:
                if block is self._attributes[tag] or tag in block.attrib:
                    block.set(tag, text)
        elif tag not in self._elements:
            self._blocks[0].set(tag, text)
            self._attributes[tag] = self._blocks[0]

    def _set_items(self, tag: str, items: list[str], kind: str) -> None:
        held = self._elements[tag][0] if tag in self._elements and tag not in self._attributes else None
        array = None if held is None else next(held.iter(*_ARRAYS), None)
        if array is None:
            self._remove(tag)
            self._elements[tag] = [_append(self._blocks[0], etree.SubElement(self._blocks[0], tag))]
            array = _append(self._elements[tag][0], etree.SubElement(self._elements[tag][0], tag_of(kind)))
        # Items that stay keep their elements, and with them their qualifiers.
        present, wanted = set(), set(items)
        for item in list(array.iterchildren(etree.Element)):
            present.add(text := _text(item))
            if text not in wanted:
                _detach(item)
        language = {"{http://www.w3.org/XML/1998/namespace}lang": "x-default"} if kind == "rdf:Alt" else None
        for text in items:
            if text not in present:
                _append(array, etree.SubElement(array, _ITEM, language)).text = xml_safe(text)


def first(value: Value) -> str:
    """The text of a value, or of its first item, without the space around it."""
    return ((value[0] if isinstance(value, list) else value) if value else "").strip()


def _value(element: etree._Element) -> Value:
    array = next(element.iter(*_ARRAYS), None)
    return _text(element) if array is None else [_text(item) for item in array.iterchildren(etree.Element)]


def _text(element: etree._Element) -> str:
    if len(element) == 0:
        return element.text or ""
    return "".join(next(element.iter(_VALUE), element).itertext())


def _append(parent: etree._Element, child: etree._Element) -> etree._Element:
    """Indented, because darktable skips keywords in Lightroom's sidecar that are not."""
    indent = "\n" + " " * len(list(parent.iterancestors()))
    if child.getparent() is None:
        parent.append(child)
    if (previous := child.getprevious()) is not None:
        previous.tail = indent + " "
    else:
        parent.text = indent + " "
    child.tail = indent
    return child


def _detach(element: etree._Element) -> None:
    if (previous := element.getprevious()) is not None:
        previous.tail = element.tail
    element.getparent().remove(element)


def _hollow(element: etree._Element) -> bool:
    return len(element) == 1 and element[0].tag in _ARRAYS and len(element[0]) == 0


def _shape(element: etree._Element) -> tuple[object, ...]:
    children = [_shape(child) for child in element.iterchildren(etree.Element)]
    return element.tag, sorted(element.items()), children or element.text or ""
