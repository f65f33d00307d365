import numpy as np

from bridge.inference import runtime
from bridge.photos.frame import Frame
from bridge.submodels.faces.recognition import aligned
from tests.support import needs
from tests.support.people import dlib_file, install_recogniser
from tests.support.portraits import analysed, portraits


def test_it_agrees_with_dlib():
    install_recogniser()
    dlib = needs.module("dlib")
    theirs = dlib.face_recognition_model_v1(str(dlib_file("dlib_face_recognition_resnet_model_v1.dat")))
    five_points = dlib.shape_predictor(str(dlib_file("shape_predictor_5_face_landmarks.dat")))
    gaps = []
    for picture in portraits(smiling=1)[:6]:
        found = analysed(picture, "recognition")
        face = aligned(Frame(picture), found["faces"], 0)
        ours = runtime.load("recogniser")(np.array([face.transpose(2, 0, 1)]))[0][0]
        assert np.abs(ours - theirs.compute_face_descriptor(face)).max() < 1e-5

        # The same from the whole photo, each with its own landmarks. Two photos of one person are about 0.45 apart.
        box = dlib.rectangle(*(found["faces"]["box"][0] * np.tile(found["faces"]["frame"], 2)).astype(int))
        whole = theirs.compute_face_descriptor(picture, five_points(picture, box))
        gaps.append(np.linalg.norm(found["recognition"]["vectors"][0] - whole))
        assert 0.75 < found["recognition"]["spread"][0] < 1.25
    assert max(gaps) < 0.2
