"""Who is who throughout a shoot, and who its main people are. `faces` are rows of `views.FACE`."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.special import softmax

from bridge.culling.people.linkage import lifted, link, members, squared_distances
from bridge.culling.rules import RULES

_RULES = RULES.recognition
_AT_ONCE = 256  # unclear views

UNKNOWN, NOBODY = -1, -2


def group(faces: np.ndarray, photos: np.ndarray, settled: np.ndarray, merged: Iterable[int] = ()) -> np.ndarray:
    """A number for each face's person, or UNKNOWN. Two faces of one photo never get the same.

    `photos` numbers each face's photo. `settled` holds the numbers that stay as they are: UNKNOWN where the face is
    free, and NOBODY where it is to be left out. New people get higher numbers. `merged` are the settled people whom
    the photographer made out of several.
    """
    if not len(faces):
        return np.zeros(0, int)
    stacks = np.unique(faces["stack"], return_inverse=True)[1]
    _, first, view_of = np.unique(stacks * 2**32 + faces["view"], return_index=True, return_inverse=True)
    first[view_of[faces["leads"]]] = np.flatnonzero(faces["leads"])
    views, persons = faces[first], np.full(len(first), UNKNOWN)
    persons[view_of[settled >= 0]] = settled[settled >= 0]
    persons = np.where(settled[first] == UNKNOWN, persons, settled[first])
    seen_in = (members(view_of, len(views)) @ members(photos, photos.max() + 1).T).tocsr()

    measured = np.flatnonzero((views["spread"] > 0) & (persons != NOBODY))
    if len(measured):
        first_new = settled.max(initial=UNKNOWN) + 1
        persons[measured] = _recognised(views[measured], seen_in[measured], persons[measured], first_new, merged)
    found = np.where(settled == UNKNOWN, persons[view_of], settled).clip(UNKNOWN)
    # Only a settled face can have left a person twice in a photo, and it is the one that stays.
    order = np.argsort(settled < 0, kind="stable")
    once = order[np.unique((photos * 2**32 + found + 1)[order], return_index=True)[1]]
    return np.where(np.isin(np.arange(len(faces)), once), found, UNKNOWN)


def main_people(faces: np.ndarray) -> set[bytes]:
    """The few who appear clearly more often than anyone else. A day of headshots has none."""
    shown = np.unique(faces[["person", "stack"]][faces["counts"] & (faces["person"] != b"")])
    persons, counts = np.unique(shown["person"], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    counts = np.append(counts[order], 0)
    stacks = len(np.unique(shown["stack"]))
    least = max(_RULES.main_least, _RULES.main_share * stacks, _RULES.main_of_first * counts[0])
    ends = np.flatnonzero(((counts[:-1] >= least) & (counts[:-1] >= _RULES.main_lead * counts[1:]))[: _RULES.most_main])
    return set(persons[order[: ends.max(initial=-1) + 1]].tolist())


def _recognised(
    views: np.ndarray, seen_in: sparse.csr_array, persons: np.ndarray, first_new: int, merged: Iterable[int]
) -> np.ndarray:
    """Clear views are clustered, around the settled people. The others can only join someone."""
    vectors, clear, free = lifted(views["vector"], views["spread"]), views["clarity"] >= 1, persons < 0
    numbers = np.where(free, first_new + np.arange(len(views)), persons)
    core = clear | (~free & ~np.isin(numbers, numbers[clear]))
    if not core.any():
        return persons
    parts = numbers * len(views)
    for person in merged:  # a new face is like one of the groups that were merged, and not like their average
        (rows,) = np.nonzero(core & (numbers == person))
        alone = np.ones(len(rows), np.float32), sparse.eye_array(len(rows), format="csr"), np.zeros(len(rows), bool)
        parts[rows] += link(vectors[rows], *alone, _RULES.same_person)
    starts = np.unique(parts[core])
    places, owners = np.where(core, starts.searchsorted(parts), UNKNOWN), starts // len(views)
    photos = (members(numbers, numbers.max() + 1) @ seen_in)[owners]
    leaders = link(*_means(places, vectors), photos, owners < first_new, _RULES.same_person)
    persons = np.where(core, owners[leaders[places]], persons)
    persons[persons < 0] = _likeliest(views, vectors, seen_in, persons, core)
    return persons


def _likeliest(
    views: np.ndarray, vectors: np.ndarray, seen_in: sparse.csr_array, persons: np.ndarray, core: np.ndarray
) -> np.ndarray:
    """For each view without a person, the one that it is likely to show, judged by the `core` views."""
    rows, result = np.flatnonzero(persons < 0), persons[persons < 0]
    known, labels = np.unique(persons[core], return_inverse=True)
    means, sizes = _means(labels, vectors[core])
    in_order, starts = np.flatnonzero(core)[np.argsort(labels)], (sizes.cumsum() - sizes).astype(int)
    each, appearances = vectors[in_order], views["appearance"][in_order].astype(np.float32)
    places = np.where(persons >= 0, known.searchsorted(persons), UNKNOWN)
    present = (members(places, len(known)) @ seen_in).T.tocsr()
    # As many faces are of someone new as there are people who have been seen just once.
    lone = max(1, (sizes == 1).sum())
    best, chances = np.zeros(len(rows), int), np.zeros(len(rows))
    for start in range(0, len(rows), _AT_ONCE):
        block = slice(start, start + _AT_ONCE)
        some = rows[block]
        likeness = views["appearance"][some].astype(np.float32) @ appearances.T
        # A person's nearest view is often one that is turned the same way.
        nearest = np.minimum.reduceat(squared_distances(vectors[some], each), starts, axis=1)
        distances = np.sqrt((nearest + squared_distances(vectors[some], means)).clip(0) / 2)
        distances += _RULES.clothes * (RULES.matching.same_person - np.maximum.reduceat(likeness, starts, axis=1))
        distances[(seen_in[some] @ present).nonzero()] = np.inf
        stranger = np.where(views["counts"][some], *_RULES.stranger)
        odds = softmax(np.log([*sizes, lone]) - np.column_stack([distances, stranger]) / _RULES.odds_step, axis=1)
        best[block], chances[block] = odds[:, :-1].argmax(axis=1), odds[:, :-1].max(axis=1)

    taken: set[tuple[int, int]] = set()
    for place in np.argsort(-chances, kind="stable")[: (chances >= _RULES.likely).sum()]:
        photos = seen_in.indices[seen_in.indptr[rows[place]] : seen_in.indptr[rows[place] + 1]]
        if taken.isdisjoint(claims := {(photo, best[place]) for photo in photos}):
            taken |= claims
            result[place] = known[best[place]]
    return result


def _means(labels: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.bincount(labels[labels >= 0]).astype(np.float32)
    return members(labels, len(sizes)) @ vectors / sizes[:, None], sizes
