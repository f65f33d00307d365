"""XML from bytes that anyone may have written, within limits that bound the time and memory it takes."""

from lxml import etree

from bridge.errors import PhotoError

MAX_BYTES = 32 * 2**20
MAX_NODES = 500_000  # tags and attributes
MAX_ATTRIBUTES = 2_000  # of one tag: libxml2 finds each by searching all. Lightroom writes about 200
MAX_DEPTH = 256

_PADDING = b"\0 \t\r\n"
_PARSER = etree.XMLParser(resolve_entities=False)
# libxml2 stops at 10 MB for one value, and editors keep whole masks in one. In UTF-8 no entity hides from our check.
_LONG_VALUE = 10_000_000
_LONG_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, encoding="utf-8")
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def is_blank(data: bytes) -> bool:
    """Empty, or the zeros that a power cut leaves on some file systems."""
    return not data.strip(_PADDING)


def parse(data: bytes) -> etree._Element:
    narrow = data.replace(b"\0", b"")  # so that the checks see UTF-16 too
    if b"<!ENTITY" in narrow:
        raise PhotoError("it declares XML entities, which XMP does not allow")
    tags, attributes = narrow.count(b"<"), narrow.count(b"=")
    if tags + attributes > MAX_NODES:
        raise PhotoError(f"it holds more than {MAX_NODES:,} tags and attributes")
    wide = b"\0" in data[:4]
    is_long = len(data) >= _LONG_VALUE and not wide
    try:
        # Some programs pad a packet in ways that XML forbids.
        root = etree.fromstring(data if wide else data.strip(_PADDING), _LONG_PARSER if is_long else _PARSER)
    except etree.XMLSyntaxError as error:
        raise PhotoError(_TOO_DEEP if "depth" in error.msg else f"it is not valid XML ({error.msg})") from error
    if root.getroottree().docinfo.doctype:
        raise PhotoError("it has a DOCTYPE, which XMP does not allow")
    if is_long and root.xpath("/*" * (MAX_DEPTH + 1)):
        raise PhotoError(_TOO_DEEP)
    if attributes > MAX_ATTRIBUTES and root.xpath(f"//*[count(@*) > {MAX_ATTRIBUTES}]"):
        raise PhotoError(f"one of its tags has more than {MAX_ATTRIBUTES:,} attributes")
    return root
