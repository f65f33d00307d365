"""Who is who from one frame to the next."""

import numpy as np

from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.rules import RULES


def persons(frames: list[PhotoFeatures]) -> list[np.ndarray]:
    """Number the faces of each frame by person: the best matches first, each person at most once a frame."""
    known_looks: list[np.ndarray] = []
    known_places: list[np.ndarray] = []
    rows = []
    for frame in frames:
        boxes, places = frame.faces.box, frame.faces.middles
        described, looks = np.isfinite(frame.appearance).all(), np.nan_to_num(frame.appearance)
        row = np.full(len(boxes), -1)
        if known_looks:
            # Staying in place speaks for being the same person, which carries a match through blur or a turned head.
            moved = np.linalg.norm(places[:, None] - np.array(known_places), axis=2) / (boxes[:, 2:3] - boxes[:, :1])
            stayed = (0.35 if described else 1.2) * np.exp(-(moved**2) / 8)
            match = looks @ np.array(known_looks).T + stayed
            while match.max() > RULES.matching.same_person:
                face, person = divmod(int(match.argmax()), match.shape[1])
                row[face] = person
                match[face] = match[:, person] = -1
        for face, person in enumerate(row.tolist()):
            if person < 0:
                row[face] = len(known_looks)
                known_looks.append(looks[face])
                known_places.append(places[face])
            else:
                mean = 2 * known_looks[person] + looks[face]
                known_looks[person], known_places[person] = mean / (np.linalg.norm(mean) or 1), places[face]
        rows.append(row)
    return rows
