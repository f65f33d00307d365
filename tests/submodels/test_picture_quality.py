import numpy as np
import pytest

from bridge.photos.frame import Frame
from bridge.submodels.papers import picture_quality
from bridge.submodels.papers.picture_quality import PaperRules, extremes, face_map
from tests.support.portraits import analysed, group_photo

PORTRAIT = [0.42, 0.2, 0.58, 0.44]


def judged(boxes, qualities):
    analysis = {"faces": {"box": np.array(boxes, np.float32)}, "face_quality": {"quality": np.array(qualities)}}
    return picture_quality.measure(Frame(np.zeros((200, 300, 3), np.uint8)), analysis)


def test_the_map_is_white_with_a_grey_rectangle_for_each_face():
    picture = face_map(np.array([[0, 0, 0.5, 0.5], [0.9, 0.9, 0.901, 0.901]]), np.array([1.0, 0.0]))
    assert (picture[:35, :45] == 245).all()
    assert picture[63, 81] == 0
    assert np.count_nonzero(picture != 255) == 35 * 45 + 1


@pytest.mark.parametrize("box", [[0.84, 0, 1, 0.2], [0, 0.76, 0.16, 1]])
def test_all_three_prefer_a_portrait_to_a_face_in_a_corner(box):
    good, bad = judged([PORTRAIT], [0.9]), judged([box], [0.9])
    assert good["score"] > 0.5 > bad["score"]
    assert good["baseline"] > 0 == bad["baseline"]
    assert good["heuristic"] > 0 == bad["heuristic"]


def test_scores_follow_the_papers_equations():
    found = judged([PORTRAIT], [0.9])
    central = 1 - 36 / np.hypot(150, 100)
    assert [found["baseline"][0], found["heuristic"][0]] == pytest.approx([central, 0.9 * central], abs=1e-5)


def test_layout_does_not_depend_on_the_quality_of_faces():
    assert judged([PORTRAIT], [0.1])["layout"] == judged([PORTRAIT], [0.9])["layout"]


def test_the_heuristic_wants_enough_good_faces():
    rules, outermost = (
        PaperRules(0.1, 0.1, 0.9, 0.9, 0, 1, good_face=0.5, good_share=0.5),
        extremes(np.array([PORTRAIT])),
    )
    padded = np.array([[0.9, np.nan, np.nan], [0.9, 0.1, np.nan], [0.9, 0.1, 0.6]])
    assert rules.allow(outermost, padded).tolist() == [True, False, True]


def test_a_real_group_is_scored_and_an_empty_frame_is_zero():
    assert 0 < analysed(group_photo(), "picture_quality")["picture_quality"]["score"] < 1
    assert not any(analysed(np.zeros((200, 300, 3), np.uint8), "picture_quality")["picture_quality"].values())
