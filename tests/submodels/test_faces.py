import csv
from itertools import islice

import cv2
import numpy as np
import pytest

from bridge.culling.people.people import casts
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.photos.decode import decode
from models.training import cew, degrade
from tests.support import needs
from tests.support.portraits import analysed, group_photo, portraits


def eyes(picture):
    return casts([Shot("", "", analysed(picture, "eyes", "sharpness"))])[0].eyes


def held_out(closed, count):
    needs.shared("faces/cew.tar")
    rows = cew.labelled_faces("cew")
    chosen = (one for row, one in rows if row["closed"] == closed and cew.split_of(row["group"]) == "test")
    return list(islice(chosen, count))


def test_every_labelled_face_of_the_groups_is_found():
    folder = needs.shared("photos/groups")
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    for name in {row["file"] for row in rows}:
        faces = analysed(decode(folder / name).fitted(1000), "faces")["faces"]
        middles = (faces["box"][:, :2] + faces["box"][:, 2:]) / 2 * faces["frame"]
        assert (np.diff(middles[:, 0]) >= 0).all()
        for x, y, width, height in ([int(row[key]) for key in "xywh"] for row in rows if row["file"] == name):
            assert ((middles > (x, y)) & (middles < (x + width, y + height))).all(axis=1).sum() == 1


@pytest.mark.parametrize("off", [(), ("subject",)])
def test_the_small_faces_of_a_group_of_thirty_six(off):
    assert len(analysed(np.tile(group_photo(), (2, 3, 1)), "faces", off=off)["faces"]["box"]) in range(35, 38)


@pytest.mark.parametrize("lamp", [(0.15, 0.2, 1.2), (0.15, 1.1, 0.2), (0.8, 0.12, 1.1), (1.2, 0.15, 0.15)])
def test_faces_are_found_under_a_dance_floors_lamps(lamp):
    lit = (group_photo() * np.float32(lamp)).clip(0, 255).astype(np.uint8)
    assert len(analysed(lit, "faces")["faces"]["box"]) == 6


@pytest.mark.parametrize("scene", ["coffee", "rocket", "grass", "brick"])
def test_no_face_where_there_is_none(scene):
    picture = getattr(needs.module("skimage.data"), scene)()
    picture = picture if picture.ndim == 3 else np.dstack([picture] * 3)
    assert len(analysed(picture, "faces", off=("subject",))["faces"]["box"]) == 0


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (40, 40)])
def test_odd_shapes_have_no_faces_and_do_not_fail(shape):
    assert len(analysed(np.full((*shape, 3), 90, np.uint8), "eyes", "people", "embedding")["eyes"]["gaze"]) == 0


def test_pose_follows_a_mirror_and_a_tilt():
    picture = needs.module("skimage.data").astronaut()
    tilted = cv2.warpAffine(picture, cv2.getRotationMatrix2D((225, 130), -20, 1), (512, 512))
    plain, mirror, tilt = (analysed(one, "faces")["faces"]["pose"][0] for one in (picture, picture[:, ::-1], tilted))
    assert mirror == pytest.approx(plain * (-1, 1, -1), abs=6)
    assert tilt - plain == pytest.approx((0, 0, 20), abs=6)


@pytest.mark.parametrize("light", ["plain", "dim", "grey"])
@pytest.mark.parametrize(("closed", "expected"), [("0", "open"), ("1", "closed")])
def test_eyes_are_read_in_any_light(closed, expected, light):
    change = {
        "plain": lambda one: one,
        "dim": lambda one: degrade.expose(one, -3),
        "grey": lambda one: np.dstack([cv2.cvtColor(one, cv2.COLOR_RGB2GRAY)] * 3),
    }[light]
    assert sum(expected in eyes(change(picture)) for picture in held_out(closed, 20)) >= 17


def test_eyes_behind_dark_glasses_are_unknown():
    picture = needs.module("skimage.data").astronaut().copy()
    assert eyes(picture) == ["open"]
    for middle in analysed(picture, "faces")["faces"]["eyes"][0] * 512:
        cv2.ellipse(picture, middle.astype(int), (18, 13), 0, 0, 360, (25, 20, 30), -1)
    assert eyes(picture) == ["unknown"]


def test_most_portraits_look_at_the_camera():
    assert np.median([analysed(picture, "eyes")["eyes"]["gaze"][0] for picture in portraits(1)]) < 10


def test_each_person_is_matched_with_themselves_in_a_dimmer_closer_frame():
    photo = group_photo()
    before, after = (analysed(one, "people")["people"]["looks"] for one in (photo, degrade.expose(photo[10:, 10:], -1)))
    assert np.array_equal(before @ after.T > RULES.matching.same_person, np.eye(len(before), dtype=bool))
