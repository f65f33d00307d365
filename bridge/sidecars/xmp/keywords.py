"""Keywords, which XMP keeps twice: as flat words, and as paths such as "Topics|beach"."""

from collections.abc import Iterable

from bridge.sidecars.xmp.packet import Document
from bridge.sidecars.xmp.record import Record

FLAT, TREE = "dc:subject", "lr:hierarchicalSubject"


def _words(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for path in paths for word in path.split("|")))


def _without(items: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    dropped = set(unwanted)
    return [item for item in items if item not in dropped]


def _put(document: Document, name: str, items: list[str]) -> None:
    if items != document.items(name):
        document.set(name, items or None, "rdf:Bag")


def theirs(document: Document, record: Record | None) -> tuple[list[str], list[str]]:
    """The photographer's words and paths."""
    flat, tree = document.items(FLAT), document.items(TREE)
    if record and (flat or tree):
        return _without(flat, record.words), _without(tree, record.keywords + record.carried)
    return flat, tree


def merge(document: Document, lists: list[tuple[list[str], list[str]]]) -> None:
    """Gives a new sidecar all of these words and paths."""
    flat = {word for words, _ in lists for word in words}
    tree = {path for _, paths in lists for path in paths}
    internal = [path for path in tree if path.startswith("darktable|")]  # its own bookkeeping, such as the format
    tree.difference_update(internal)
    flat.difference_update(_without(_words(internal), _words(tree)))
    if tree:  # darktable then reads the paths alone
        tree.update(_without(flat, _words(tree)))
    for name, items in ((FLAT, flat), (TREE, tree)):
        if items:
            _put(document, name, sorted(items))


def update(document: Document, record: Record, wanted: list[str]) -> None:
    """Makes `wanted` our keywords. One that the photographer has taken off is not put back."""
    if not wanted and not record.keywords and not record.words:
        return
    tree = _without(document.items(TREE), _without(record.keywords, wanted))
    stale = _without(record.words, _words(wanted + tree))
    flat = _without(document.items(FLAT), stale)
    new = _without(wanted, tree + record.keywords)
    if new and not tree:  # darktable reads the paths alone, once there are any
        tree = record.carried = _without(flat, record.words + new)
    if not wanted and not _without(tree, record.carried):
        tree, record.carried = [], []
    new_words = _without(_words(new), flat + _words(tree))
    record.keywords = [path for path in record.keywords if path in wanted] + new
    record.words = _without(record.words, stale + new_words) + new_words
    _put(document, TREE, tree + new)
    _put(document, FLAT, flat + new_words)
