from itertools import islice

import numpy as np
import pytest

from bridge.errors import CullbridgeError
from bridge.photos.frame import Frame
from bridge.submodels import registry
from models.training import cew
from tests.support import needs
from tests.support.portraits import analysed, group_photo


@pytest.fixture
def stack():
    needs.module("facenet_pytorch")
    needs.module("dlib")
    try:
        return registry.chosen(["eyes"], faces="papers")
    except CullbridgeError as error:
        needs.missing(f"the papers' face stack ({error})")


def run(stack, picture):
    return registry.analyse(Frame(np.ascontiguousarray(picture)), stack)


def test_it_gives_the_default_stacks_features_for_the_same_faces(stack):
    theirs, ours = run(stack, group_photo()), analysed(group_photo(), "eyes")
    for name in ("faces", "eyes"):
        for key, array in ours[name].items():
            assert (theirs[name][key].shape, theirs[name][key].dtype) == (array.shape, array.dtype), key
    for key in ("eyes", "eye_corners", "lips"):
        assert theirs["faces"][key] == pytest.approx(ours["faces"][key], abs=0.015)
    assert np.abs(theirs["faces"]["pose"] - ours["faces"]["pose"]).mean() < 8


def test_its_results_are_stored_apart(stack):
    default = registry.chosen(["eyes"])
    assert set(registry.stamps(stack).values()).isdisjoint(registry.stamps(default).values())


def test_the_aspect_ratio_tells_closed_eyes_from_open(stack):
    needs.shared("faces/cew.tar")
    held_out = (face for face in cew.labelled_faces("cew") if cew.split_of(face[0]["group"]) == "test")
    right = []
    for row, picture in islice(held_out, 0, None, 6):
        eyes = run(stack, picture)["eyes"]
        if eyes["readable"].any():
            right.append((eyes["closed"][eyes["readable"]].mean() > 0.5) == (row["closed"] == "1"))
    assert len(right) > 50
    assert np.mean(right) > 0.75


@pytest.mark.parametrize("size", [(1, 1), (15, 900), (300, 400)])
def test_a_picture_without_faces(stack, size):
    found = run(stack, np.full((*size, 3), 90, np.uint8))
    assert found["faces"]["box"].shape == (0, 4)
    assert found["eyes"]["closed"].shape == (0, 2)


def test_missing_landmark_weights_say_where_to_put_them(stack, monkeypatch):
    from bridge.submodels.papers import faces_mtcnn

    monkeypatch.setattr(faces_mtcnn, "_POINTS_FILE", "absent.dat")
    with pytest.raises(CullbridgeError, match=r"absent\.dat: put it in"):
        faces_mtcnn._check_installed()
