"""Focus at 100%, from the file to the comparison within a stack."""

import cv2
import numpy as np
import pytest

from bridge.culling.people.people import casts
from bridge.culling.scoring.full_focus import competing, softer
from bridge.culling.shot import Shot
from bridge.photos.decode import decode
from bridge.photos.decode.close_up import close_up
from bridge.photos.frame import Frame
from bridge.submodels.focus.full_focus import edge_width, measure
from models.training.analysing import analyser
from tests.support.photo_files import exif, jpeg, nef, scene, sensor, write
from tests.support.portraits import group_photo


@pytest.mark.parametrize("blur", [1, 1.5, 2.5])
@pytest.mark.parametrize(("contrast", "noise"), [(200, 0), (60, 0), (200, 6)])
def test_an_edges_width_is_read_whatever_the_contrast_and_noise(blur, contrast, noise):
    disc = cv2.circle(np.zeros((128, 128), np.float32), (64, 64), 30, contrast, -1)
    grain = np.random.default_rng(0).normal(30, noise, disc.shape)
    patch = (cv2.GaussianBlur(disc, (0, 0), blur) + grain).astype(np.uint8)
    assert edge_width([patch]) == pytest.approx(np.hypot(blur, 0.6), rel=0.2)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"progressive": True}, {"subsampling": 0}])
def test_a_close_up_has_the_pixels_of_a_whole_decoding(tmp_path, orientation, options):
    path = write(tmp_path / "a.jpg", jpeg(scene(size=(643, 421)), exif=exif(orientation=orientation), **options))
    whole = decode(path)
    part = close_up(path, np.array([[0.2, 0.2], [0.4, 0.4]]), 10_000)
    spot = 0.3 * whole.width, 0.3 * whole.height, 64, 64
    assert np.array_equal(part.patch(*spot), whole.patch(*spot))


@pytest.fixture(scope="module")
def burst(tmp_path_factory):
    """A group in a large frame: sharp, sharp again and a little to the side, and with the focus just missed."""
    folder, analyse, group = tmp_path_factory.mktemp("burst"), analyser(["eyes", "people"]), group_photo()
    shots = []
    for name, shift, blur in (("sharp", 0, 0), ("moved", 13, 0), ("soft", 0, 1.5)):
        picture = cv2.copyMakeBorder(group, 500, 1300, 1350 + shift, 1350 - shift, cv2.BORDER_CONSTANT, value=(99,) * 3)
        picture = cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture
        copy = cv2.resize(picture, (1620, round(1620 * len(picture) / picture.shape[1])), interpolation=cv2.INTER_AREA)
        path = write(folder / f"{name}.nef", nef([jpeg(copy), jpeg(picture)], sensor(1)))
        analysis = analyse(decode(path))
        shots.append(Shot(name, name, analysis | {"full_focus": measure(path, analysis)}))
    return shots


def test_only_the_frame_that_missed_focus_is_softer(burst):
    sharp, moved, soft = softer(burst, casts(burst))
    assert sharp == moved == 0 and soft > 0.5


def test_frames_compete_only_when_they_could_win(burst):
    people = casts(burst)
    assert competing(burst, people, [1, 0.95, 0.9]) == {"sharp", "moved", "soft"}
    assert competing(burst, people, [0.3, 1, 0.5]) == {"moved", "soft"}
    assert competing(burst, people, [3, 1, 1]) == set()


def test_eyes_too_small_in_the_copy_are_read_from_the_picture(tmp_path):
    analyse = analyser(["eyes"])
    picture = cv2.copyMakeBorder(group_photo(), 500, 1000, 1000, 1000, cv2.BORDER_CONSTANT, value=(99,) * 3)
    copy = cv2.resize(picture, (1440, round(1440 * len(picture) / picture.shape[1])), interpolation=cv2.INTER_AREA)
    alone = analyse(Frame(copy))["eyes"]
    helped = analyse(decode(write(tmp_path / "a.nef", nef([jpeg(copy), jpeg(picture)], sensor(1)))))["eyes"]
    legible = [eyes["readable"].any(axis=1).sum() for eyes in (alone, helped, analyse(Frame(group_photo()))["eyes"])]
    assert legible[0] < legible[1] == legible[2]
