"""The photographer's own names for topics and chapters.

Groups are found afresh each time, so a name is stored with some of its photos, and goes to the group that has most.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from bridge.errors import CullbridgeError
from bridge.store.store import Store

Kind = Literal["topic", "chapter"]

LONGEST_NAME = 100
_PHOTOS_KEPT = 50


def rename(store: Store, kind: Kind, groups: Sequence[Sequence[str]], number: int, name: str) -> None:
    """`groups` lists each group's photo ids. An empty name gives the group its automatic one again."""
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME or "|" in name or not name.isprintable():
        raise CullbridgeError(f"a name can have up to {LONGEST_NAME} letters, and no | or control character")
    documents, ids = store.documents(f"{kind} names"), groups[number]
    with store.transaction():
        documents.delete(*(key for key, (owner, _) in _owners(store, kind, groups).items() if owner == number))
        if name:
            documents.put(ids[0], {"name": name, "photos": list(ids[:: 1 + len(ids) // _PHOTOS_KEPT])})


def own_names(store: Store, kind: Kind, groups: Sequence[Sequence[str]]) -> dict[int, str]:
    """By the number of each group that has one."""
    return dict(_owners(store, kind, groups).values())


def _owners(store: Store, kind: Kind, groups: Sequence[Sequence[str]]) -> dict[str, tuple[int, str]]:
    stored = store.documents(f"{kind} names").all()
    group_of = {id: number for number, ids in enumerate(groups) for id in ids} if stored else {}
    owners = {}
    for key, document in stored.items():
        votes = Counter(group_of[id] for id in document["photos"] if id in group_of)
        for number, count in votes.most_common(1):
            if count >= len(document["photos"]) / 3:
                owners[key] = number, document["name"]
    return owners
