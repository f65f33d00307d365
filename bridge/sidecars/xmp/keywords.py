"""Keywords, which XMP keeps twice: as flat words, and as paths such as "Topics|beach"."""

from collections.abc import Iterable

from bridge.sidecars.xmp.ledger import Ledger
from bridge.sidecars.xmp.packet import Document

FLAT, TREE = "dc:subject", "lr:hierarchicalSubject"


def _words(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for path in paths for word in path.split("|")))


def _without(items: Iterable[str], unwanted: Iterable[str]) -> list[str]:
    dropped = set(unwanted)
    return [item for item in items if item not in dropped]


def _put(document: Document, name: str, items: list[str]) -> None:
    if items != document.items(name):
        document.set(name, items or None, "rdf:Bag")


def theirs(document: Document, ledger: Ledger | None) -> tuple[list[str], list[str]]:
    """The photographer's words and paths."""
    flat, tree = document.items(FLAT), document.items(TREE)
    if ledger and (flat or tree):
        return _without(flat, ledger.words), _without(tree, ledger.keywords + ledger.carried)
    return flat, tree


def merge(document: Document, lists: list[tuple[list[str], list[str]]]) -> None:
    """Gives a new sidecar all of these words and paths."""
    flat = {word for words, _ in lists for word in words}
    tree = {path for _, paths in lists for path in paths}
    if tree:  # darktable then reads the paths alone
        tree.update(_without(flat, _words(tree)))
    for name, items in ((FLAT, flat), (TREE, tree)):
        if items:
            _put(document, name, sorted(items))


def update(document: Document, ledger: Ledger, wanted: list[str]) -> None:
    """Makes `wanted` our keywords. One that the photographer has taken off is not put back."""
    if not wanted and not ledger.keywords and not ledger.words:
        return
    tree = _without(document.items(TREE), _without(ledger.keywords, wanted))
    stale = _without(ledger.words, _words(wanted + tree))
    flat = _without(document.items(FLAT), stale)
    new = _without(wanted, tree + ledger.keywords)
    if new and not tree:  # darktable reads the paths alone, once there are any
        tree = ledger.carried = _without(flat, ledger.words + new)
    if not wanted and not _without(tree, ledger.carried):
        tree, ledger.carried = [], []
    new_words = _without(_words(new), flat + _words(tree))
    ledger.keywords = [path for path in ledger.keywords if path in wanted] + new
    ledger.words = _without(ledger.words, stale + new_words) + new_words
    _put(document, TREE, tree + new)
    _put(document, FLAT, flat + new_words)
