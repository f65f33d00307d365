"""An XMP packet, edited in place so that everything we do not know stays as it is.

Properties are named "prefix:Name" with the prefixes of NAMESPACES, and matched by namespace URI.
"""

import copy
import hashlib
import re
from collections.abc import Iterator
from functools import cache

from lxml import etree

from bridge.errors import PhotoError

MAX_BYTES = 32 * 2**20
MAX_NODES = 500_000  # tags and attributes; libxml2 itself stops at 256 levels of nesting

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "cullbridge": "urn:cullbridge:xmp/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "photomechanic": "http://ns.camerabits.com/photomechanic/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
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
def _tag(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


_ARRAYS = (_tag("rdf:Bag"), _tag("rdf:Seq"), _tag("rdf:Alt"))
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """File names can hold characters that XML cannot."""
    return _NOT_XML.sub("\ufffd", text)


def _parse(data: bytes) -> etree._Element:
    narrow = data.replace(b"\0", b"")  # so that the checks see UTF-16 too
    if b"<!ENTITY" in narrow:
        raise PhotoError("it declares XML entities, which XMP does not allow")
    if sum(map(narrow.count, (b"<", b'="', b"='"))) > MAX_NODES:
        raise PhotoError(f"it holds more than {MAX_NODES:,} tags and attributes")
    if b"\0" not in data[:4]:  # not UTF-16: some programs pad a packet in ways that XML forbids
        data = data.strip(b"\0 \t\r\n")
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise PhotoError(f"it is not valid XML ({error.msg})") from error
    if root.getroottree().docinfo.doctype:
        raise PhotoError("it has a DOCTYPE, which XMP does not allow")
    return root


class Document:
    def __init__(self, data: bytes = BLANK) -> None:
        self._root = _parse(data)
        rdf = next(self._root.iter(_tag("rdf:RDF")), None)
        if rdf is None:
            raise PhotoError("it is XML, but not XMP")
        self._blocks = list(rdf.iterchildren(etree.Element)) or [
            etree.SubElement(rdf, _tag("rdf:Description"), {_tag("rdf:about"): ""})
        ]

    def __bytes__(self) -> bytes:
        tree = self._root.getroottree()
        declared = tree.docinfo.standalone is not None
        return etree.tostring(tree, encoding="UTF-8", xml_declaration=declared) + b"\n"

    def copy(self) -> "Document":
        return Document(bytes(self))

    def get(self, name: str) -> Value:
        for block in self._blocks:
            if (text := block.get(_tag(name))) is not None:
                return text
        for element in self._elements(name):
            array = next(element.iter(*_ARRAYS), None)
            if array is None:
                return _text(element)
            return [_text(item) for item in array.iterchildren(etree.Element)]
        return None

    def text(self, name: str) -> str:
        return first(self.get(name))

    def items(self, name: str) -> list[str]:
        value = self.get(name)
        return value if isinstance(value, list) else [value] if value else []

    def set(self, name: str, value: Value, array: str = "rdf:Seq") -> None:
        """Changes the property where it stands. `array` is the kind of array to make when there is none yet."""
        if value is None:
            self._remove(_tag(name))
        elif value == self.get(name):
            return
        elif isinstance(value, list):
            self._set_items(name, value, array)
        else:
            self._set_text(name, xml_safe(value))

    def remove_namespace(self, prefix: str) -> None:
        for tag in self._tags((f"{{{NAMESPACES[prefix]}}}",)):
            self._remove(tag)
        others = {name for element in self._root.iter(etree.Element) for name in element.nsmap if name} - {prefix}
        etree.cleanup_namespaces(self._root, keep_ns_prefixes=list(others))

    def borrow(self, donor: "Document", beginnings: tuple[str, ...]) -> None:
        """Copies the donor's properties whose names begin with one of these, unless they are here already."""
        starts = tuple(map(_tag, beginnings))
        wanted = donor._tags(starts) - self._tags(starts)
        for block in donor._blocks if wanted else ():
            self._blocks[0].attrib.update({tag: text for tag, text in block.items() if tag in wanted})
            for element in block.iterchildren(*wanted):
                _append(self._blocks[0], copy.deepcopy(element))

    def digest(self) -> str:
        """Equal for two packets that say the same, whatever their layout and the order of their properties."""
        found = [repr(comment.text) for comment in self._root.iter(etree.Comment)]
        for block in self._blocks:
            found += [repr((tag, [], text)) for tag, text in block.items() if tag != _tag("rdf:about")]
            found += [repr(_shape(element)) for element in block.iterchildren(etree.Element) if not _hollow(element)]
        return hashlib.blake2b("".join(sorted(found)).encode(), digest_size=8).hexdigest()

    def _elements(self, name: str) -> Iterator[etree._Element]:
        for block in self._blocks:
            yield from block.iterchildren(_tag(name))

    def _tags(self, starts: tuple[str, ...]) -> "frozenset[str]":
        tags = (tag for block in self._blocks for tag in [*block.keys(), *(e.tag for e in block.iterchildren("*"))])
        return frozenset(tag for tag in tags if tag.startswith(starts))

    def _remove(self, tag: str) -> None:
        for block in self._blocks:
            block.attrib.pop(tag, None)
            for element in list(block.iterchildren(tag)):
                _detach(element)

    def _set_text(self, name: str, text: str) -> None:
        blocks = [block for block in self._blocks if _tag(name) in block.attrib]
        elements = list(self._elements(name))
        for element in elements:
            holder = next(element.iter(_tag("rdf:value"), _tag("rdf:li")), element)
            holder[:] = []
            holder.text = text
        for block in blocks or ([] if elements else self._blocks[:1]):
            block.set(_tag(name), text)

    def _set_items(self, name: str, items: list[str], kind: str) -> None:
        array = next((found for element in self._elements(name) for found in element.iter(*_ARRAYS)), None)
        if array is None:
            self._remove(_tag(name))
            element = _append(self._blocks[0], etree.Element(_tag(name)))
            array = _append(element, etree.Element(_tag(kind)))
        # Items that stay keep their elements, and with them their qualifiers.
        present, wanted = set(), set(items)
        for item in list(array.iterchildren(etree.Element)):
            present.add(_text(item))
            if _text(item) not in wanted:
                _detach(item)
        language = {"{http://www.w3.org/XML/1998/namespace}lang": "x-default"} if kind == "rdf:Alt" else {}
        for text in items:
            if text not in present:
                _append(array, etree.Element(_tag("rdf:li"), language)).text = xml_safe(text)


def first(value: Value) -> str:
    """The text of a value, or of its first item, without the space around it."""
    return ((value[0] if isinstance(value, list) else value) if value else "").strip()


def _text(element: etree._Element) -> str:
    return "".join(next(element.iter(_tag("rdf:value")), element).itertext())


def _append(parent: etree._Element, child: etree._Element) -> etree._Element:
    """Indented, because darktable skips keywords in Lightroom's sidecar that are not."""
    indent = "\n" + " " * sum(1 for _ in parent.iterancestors())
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
