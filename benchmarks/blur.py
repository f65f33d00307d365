"""Blur as the sharpness submodel reads it and as culling calls it, on photos that the net was not trained on."""

import io
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from PIL import Image
from scipy.signal import fftconvolve

from bridge.culling.people.people import casts
from bridge.culling.scoring.defects import defects, key_blur
from bridge.culling.shot import Shot
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from models.training.analysing import analyser
from models.training.sets import photo_set, pictures
from tests.support import hard_blur, spoil

FINISHED = ("delivered", "wedding-stages", "engagement")
LONG_EDGES = (1200, 1600, 2200, 3100)  # every file from 1 MP up is decoded to a size in this range


def defocused(photo: Image.Image, thousandths: float) -> Image.Image:
    radius = 2 * thousandths * max(photo.size) / 1000
    axis = np.arange(-int(radius), int(radius) + 1)
    disc = (np.hypot(axis[:, None], axis) <= radius).astype(np.float32)
    light = (np.asarray(photo, np.float32) / 255) ** 2
    spread = fftconvolve(light, disc[..., None] / disc.sum(), "valid", axes=(0, 1))
    return Image.fromarray(np.round(255 * np.sqrt(spread.clip(0, 1))).astype(np.uint8))


def variants(random: np.random.Generator) -> dict[str, Callable[[Image.Image], Image.Image]]:
    return {
        "as it was": lambda photo: photo,
        "noise": lambda photo: spoil.grainy(photo, 12, random),
        "3 stops under": lambda photo: spoil.exposed(photo, -3),
        "1.5 stops over": lambda photo: spoil.exposed(photo, 1.5),
        "Gaussian 0.5": lambda photo: spoil.blurred(photo, 0.5),
        "Gaussian 2": lambda photo: spoil.blurred(photo, 2),
        "Gaussian 2, noise": lambda photo: spoil.grainy(spoil.blurred(photo, 2), 12, random),
        "Gaussian 10": lambda photo: spoil.blurred(photo, 10),
        "disc 2.5": lambda photo: defocused(photo, 2.5),
        "streak 12 long": lambda photo: spoil.streaked(photo, 12, random.uniform(0, np.pi)),
        "streak 35 long": lambda photo: spoil.streaked(photo, 35, random.uniform(0, np.pi)),
    }


def as_saved(photo: Image.Image) -> Frame:
    return Frame(np.asarray(Image.open(io.BytesIO(spoil.as_jpeg(photo)))))


def main() -> None:
    analyse = analyser(["sharpness"])

    def called(frame: Frame) -> tuple[float, bool, bool, bool]:
        """The blur where it matters; and whether that is any fault, one that rejects, and shake."""
        analysis = analyse(frame)
        shot = Shot("", "", analysis)
        (cast,) = casts([shot])
        found = defects(shot.features, cast)
        shaken = any(defect.fault == "shake" for defect in found)
        return key_blur(shot.features, cast).estimate, bool(found), any(defect.fatal for defect in found), shaken

    def show(name: str, rows: list[tuple[float, bool, bool, bool]], more: str = "") -> None:
        blur, *counts = np.array(rows).T
        print(f"{name:24}{len(rows):7}{np.median(blur):7.2f}", *(f"{one.sum():8.0f}" for one in counts), more)

    print(f"{'':24} photos   blur  faulted rejected as shake")
    real = {name: pictures(photo_set(name)) for name in (*FINISHED, "wedding-day", "ranked", "scenes", "shake")}
    for kind, name in (("S", "sharp"), ("F", "defocused"), ("M", "shaken")):
        real[f"blur-triplets, {name}"] = sorted(photo_set("blur-triplets").glob(f"*_{kind}.*"))
    real |= {f"blur-labelled, {name}": pictures(photo_set("blur-labelled") / name) for name in ("noblur", "blur")}
    for name, paths in real.items():
        show(name, [called(decode(path)) for path in paths])

    random = np.random.default_rng(0)
    for draw in (hard_blur.ripples, hard_blur.stripes, hard_blur.blinds):
        show(f"drawn {draw.__name__}", [called(as_saved(draw(random))) for _ in range(8)])
    people = [Image.fromarray(decode(path).fitted(1620)) for path in real["wedding-stages"][::7]]
    masked = [(photo, analyse(Frame(np.asarray(photo)))["subject"]) for photo in people]
    show("flash with drag", [called(as_saved(hard_blur.dragged(photo, random))) for photo in people])
    smeared = (hard_blur.smeared(photo, found["person"], random) for photo, found in masked if found["people"][0])
    show("dim, people smeared", [called(as_saved(photo)) for photo in smeared])

    random, made = np.random.default_rng(0), defaultdict(list)
    for number, path in enumerate([path for name in FINISHED for path in real[name]][4::12]):
        photo = Image.fromarray(decode(path).fitted(LONG_EDGES[number % len(LONG_EDGES)]))
        for name, change in variants(random).items():
            made[name].append(called(as_saved(change(photo))))
    for name, rows in made.items():
        ratios = np.array(rows)[:, 0] / np.array(made["as it was"])[:, 0]
        show(name, rows, f"  {np.median(ratios):.2f} times its original; softer in {np.sum(ratios > 1)}")


if __name__ == "__main__":
    main()
