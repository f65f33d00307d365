"""The person mask on held-out COCO photos, beside MediaPipe's selfie model if its file is named."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from bridge.inference import weights
from bridge.photos.frame import Frame
from bridge.submodels.scene import subject
from models.training.masked_photos import Masked, coco

_FILLED = 0.05


def ours(picture: np.ndarray) -> np.ndarray:
    return subject.measure(Frame(picture), {})["person"] / 255


def selfie_model(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(path), num_threads=1)
    interpreter.allocate_tensors()

    def person(picture: np.ndarray) -> np.ndarray:
        square = Frame(picture).resized(256, 256)[None] / np.float32(255)
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], square)
        interpreter.invoke()
        return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0, ..., 0]

    return person


def report(name: str, person: Callable[[np.ndarray], np.ndarray], photos: list[Masked]) -> None:
    overlaps, invented = [], []
    for photo in photos:
        truth = photo.masks[..., 0] > 0
        guess = cv2.resize(person(photo.picture), truth.shape[::-1]) > 0.5
        if truth.mean() >= _FILLED:
            overlaps.append((np.mean(truth & guess), np.mean(truth | guess)))
        elif not truth.any():
            invented.append(guess.mean())
    both, either = np.array(overlaps).T
    print(
        f"{name}: mean person IoU {np.mean(both / either):.3f} (target 0.70), pooled {both.sum() / either.sum():.3f},"
        f" on {len(both)} photos; {np.mean(invented):.1%} of the frame called person in {len(invented)} without people"
    )


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--selfie", type=Path, help="selfie_segmentation.tflite from the mediapipe 0.10.21 wheel")
    selfie = parser.parse_args(arguments).selfie
    cv2.setNumThreads(0)
    weights.ensure(subject.SUBMODEL.weights)
    photos = list(coco("val"))
    report("Our head", ours, photos)
    if selfie:
        report("MediaPipe selfie", selfie_model(selfie), photos)


if __name__ == "__main__":
    main(sys.argv[1:])
