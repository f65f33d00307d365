"""Train models/people.onnx: a linear map under which one person's pictures lie close, and different people's apart."""

import argparse
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from bridge.inference.weights import ensure
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.submodels.faces import appearance as people
from models.training import cew, degrade
from models.training.export import export
from models.training.sets import MODELS, photo_set, pictures

TRAINING_SITTERS = range(1, 8)  # of Pointing'04's 15; the others are for measuring
VIEWS = 4


class Projection(nn.Module):
    def __init__(self, examples: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", examples.mean(0))
        self.register_buffer("spread", examples.std(0) + 0.02)
        self.layers = nn.Sequential(nn.Dropout(0.3), nn.Linear(examples.shape[1], people.LENGTH, bias=False))

    def forward(self, appearance: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self.layers((appearance - self.mean) / self.spread))


def sittings(sitters: range, widest: int) -> Iterator[list[Path]]:
    """For each sitting of each Pointing'04 person, the frames with the head turned at most `widest` degrees."""
    for sitter, sitting in itertools.product(sitters, "12"):
        paths = sorted((photo_set("head-pose") / f"Person{sitter:02}").glob(f"person{sitter:02}{sitting}*.jpg"))
        yield [path for path in paths if (np.abs(sitters_pose(path)) <= (30, widest)).all()]


def sitters_pose(path: Path) -> tuple[int, ...]:
    """Pitch and yaw in degrees, from the file's name."""
    return tuple(map(int, re.findall(r"[+-]\d+", path.stem)))


def clip_frames(path: Path, every: int) -> list[np.ndarray]:
    video, frames = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame[..., ::-1])
    return [np.ascontiguousarray(frame) for frame in frames[::every]]


def identities(most: int | None) -> Iterator[list[np.ndarray]]:
    """Each person's pictures. Sitters and clips turn and pull faces; the portraits bring variety."""
    for paths in itertools.islice(sittings(TRAINING_SITTERS, 75), most):
        yield [decode(path).fitted(400) for path in paths]
    for clip in sorted(photo_set("blink-videos").glob("*.mp4"))[:most]:
        yield clip_frames(clip, 12)[:20]
    for _, picture in itertools.islice(cew.labelled_faces("genki"), most or 1200):
        yield [picture] * VIEWS
    for path in pictures(photo_set("people-masks") / "photos")[: most or 600]:
        yield [np.ascontiguousarray(decode(path).fitted(800)[:400])] * VIEWS


def views(photos: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
    """One person's busts, each spoiled and framed a little differently."""
    busts, face, last = [], None, None
    for photo in photos:
        if photo is not last:
            face, last = cew.main_face(Frame(photo)), photo
        if face is None:
            continue
        width = (face["box"][0, 2] - face["box"][0, 0]) * photo.shape[1]
        if random.random() < 0.5:
            photo = cv2.GaussianBlur(photo, (0, 0), width * random.uniform(0.01, 0.06))
        photo = degrade.expose(photo, float(np.clip(random.normal(-0.3, 1), -3, 1.5)))
        shift = np.tile(random.normal(0, 0.05, 2), 2) + random.normal(0, 0.04) * np.array([-1, -1, 1, 1])
        moved = face["box"] + shift * width / np.tile(face["frame"], 2)
        bust = people.busts(Frame(photo), face | {"box": moved, "pose": face["pose"] + random.normal(0, 10, 3)})[0]
        bust = degrade.add_noise(bust, random.uniform(0, 5), random)
        busts.append(bust[:, ::-1] if random.random() < 0.3 else bust)
    return busts


def train(groups: list[torch.Tensor], steps: int, random: np.random.Generator) -> Projection:
    net = Projection(torch.cat(groups))
    optimiser = torch.optim.AdamW(net.parameters(), 2e-3, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    sizes = np.array([len(group) for group in groups], float)
    count = min(128, len(groups))
    for _ in range(steps):
        chosen = random.choice(len(groups), count, replace=False, p=sizes / sizes.sum())
        pairs = torch.stack([groups[one][random.choice(len(groups[one]), 2, replace=False)] for one in chosen])
        likeness = net(pairs[:, 0]) @ net(pairs[:, 1]).T
        optimiser.zero_grad()
        functional.cross_entropy(likeness / 0.12, torch.arange(count)).backward()
        optimiser.step()
        schedule.step()
    return net.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--people", type=int, help="use this many of each set")
    arguments = parser.parse_args()
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    ensure(["backbone", "face_detector", "face_mesh"])
    everyone = (views(photos, random) for photos in identities(arguments.people))
    groups = [torch.from_numpy(people.appearance(np.array(busts))) for busts in everyone if len(busts) > 1]
    export(train(groups, arguments.steps, random), groups[0], arguments.out / "people.onnx", ["looks"])


if __name__ == "__main__":
    main()
