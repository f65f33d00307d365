"""Faces, left to right, with their landmarks and head pose."""

import numpy as np

from bridge.features import Analysis, Features
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel
from bridge.submodels.faces.mesh import EYE_CORNERS, LIPS
from bridge.submodels.faces.search import search


def measure(frame: Frame, found: Analysis) -> Features:
    people = found["subject"]["person"].astype(np.float32) / 255 if "subject" in found else None
    faces = search(frame, people)
    size = np.array([frame.width, frame.height])
    squares = np.array([(face.square.x, face.square.y, face.square.side) for face in faces]).reshape(-1, 3)
    middles, halves = squares[:, :2], squares[:, 2:] / 2
    points = np.array([face.mesh.points[:, :2] for face in faces]).reshape(-1, 468, 2) / size
    corners = points[:, EYE_CORNERS]
    features = {
        "box": np.hstack([(middles - halves) / size, (middles + halves) / size]),  # may reach past the edge
        "eyes": corners.mean(axis=2),
        "eye_corners": corners,
        "mouth": points[:, LIPS].mean(axis=1),
        "lips": points[:, LIPS],
        "pose": np.array([face.mesh.pose for face in faces]).reshape(-1, 3),
        "confidence": np.array([face.confidence for face in faces]),
        "fit": np.array([face.mesh.presence for face in faces]),  # under 0, the landmarks are a guess
        "frame": size,
        "full_edge": np.array([frame.full_edge]),  # the most that the file can give
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in features.items()}


SUBMODEL = Submodel("faces", measure, uses=("subject",), weights=("face_detector", "face_mesh"))
