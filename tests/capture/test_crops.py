import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.capture.crops import score_crops
from bridge.culling.photo_features import PhotoFeatures
from bridge.culling.verdict import Eyes, Face


def scene(people, size=(6000, 4000), side=0.08):
    """People stand at (x, y) of their faces, down to the bottom edge."""
    rows, columns = (28, 40) if size[0] > size[1] else (40, 28)
    mask, faces = np.zeros((rows, columns), np.uint8), []
    for x, y in people:
        mask[int((y - side) * rows) :, int((x - side * 0.8) * columns) : int((x + side * 0.8) * columns) + 1] = 255
        half = np.array([side / 2, side / 2 * size[0] / size[1]])
        box = [*np.subtract((x, y), half), *np.add((x, y), half)]
        faces.append(Face(box, Eyes.OPEN, {}, 0.8, 1.0, len(faces), False, [0, 0, 0], True))
    return score_crops(PhotoFeatures({"subject": {"subject": mask}, "faces": {"frame": np.array(size)}}), faces), faces


@pytest.mark.parametrize("size", [(6000, 4000), (4000, 6000)])
def test_the_six_steps_are_the_papers_and_each_has_a_four_by_three(size):
    crops = {crop.name: np.array(crop.box) * (size * 2) for crop in scene([(0.4, 0.4)], size)[0].crops}
    sides = {name: sorted(box[2:] - box[:2]) for name, box in crops.items()}
    assert len(crops) == 13
    for step in range(1, 7):
        assert sides[f"zoom{step}"] == pytest.approx([4000 - 400 * step, 6000 - 600 * step], abs=1)
        assert sides[f"zoom{step}-4x3"] == pytest.approx([4000 - 400 * step, (4000 - 400 * step) * 4 / 3], abs=1)


def test_someone_lost_at_the_side_gets_a_crop_and_a_group_that_fills_the_frame_gets_none():
    left, _, right, _ = scene([(0.15, 0.55)])[0].offered[0].box
    assert left < 0.08 and right < 0.7
    assert not scene([(0.12, 0.3), (0.35, 0.3), (0.65, 0.3), (0.88, 0.3)])[0].offered


def test_without_a_subject_nothing_is_offered():
    assert not scene([])[0].offered and not score_crops(PhotoFeatures({}), []).crops


@given(st.lists(st.tuples(st.floats(0.1, 0.9), st.floats(0.15, 0.8)), min_size=1, max_size=4))
def test_an_offered_crop_lies_in_the_frame_and_holds_every_face_whole(people):
    crops, faces = scene(people)
    assert all(0 <= edge <= 1 for crop in crops.crops for edge in crop.box)
    for crop in crops.offered:
        for face in faces:
            assert (np.array(face.box[:2]) >= crop.box[:2]).all() and (np.array(face.box[2:]) <= crop.box[2:]).all()
