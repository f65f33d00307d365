"""The emotion net on FER+'s test split, and on GENKI's smiles from the face finder onwards."""

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from bridge.features import EMOTIONS
from bridge.inference import runtime, weights
from bridge.photos.frame import Frame
from bridge.submodels.faces import emotion, landmarks
from bridge.submodels.scene import subject
from models.training import cew, ferplus


def ferplus_test() -> tuple[np.ndarray, np.ndarray]:
    """The majority's emotion for each face, and ours."""
    pictures, votes = ferplus.faces_and_votes(ferplus.TEST)
    guesses = [runtime.load("emotion")(some[:, None])[0].argmax(1) for some in np.array_split(pictures, 50)]
    return votes.argmax(1), np.concatenate(guesses)


def happiness(picture: np.ndarray) -> float:
    """Of the largest face, or NaN when none is found."""
    frame = Frame(picture)
    found = landmarks.measure(frame, {"subject": subject.measure(frame, {})})
    if not len(found["box"]):
        return np.nan
    largest = np.argmax(found["box"][:, 2] - found["box"][:, 0])
    return emotion.measure(frame, {"faces": found})["faces"][largest, EMOTIONS.index("happy")]


def main() -> None:
    cv2.setNumThreads(0)
    weights.ensure(subject.SUBMODEL.weights + landmarks.SUBMODEL.weights)
    truth, guesses = ferplus_test()
    print(f"FER+ test: {np.mean(truth == guesses):.1%} of {len(truth)} faces (target 82%)")
    for index, name in enumerate(EMOTIONS):
        print(f"  {name:10} {np.mean(guesses[truth == index] == index):.0%} of {np.sum(truth == index)}")
    smiles, scores = np.array([(int(row["smile"]), happiness(one)) for row, one in cew.labelled_faces("genki")]).T
    area = roc_auc_score(smiles, np.nan_to_num(scores))
    print(
        f"GENKI smile AUC: {area:.3f} (target 0.96); {np.isnan(scores).sum()} of {len(scores)} faces missed, scored 0"
    )


if __name__ == "__main__":
    main()
