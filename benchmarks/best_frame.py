"""Series made from real wedding photos: does the original lead, do the plain faults go, and do the styles survive?

Also what each submodel adds. As in a cull, the frames of one picture share one look by the scene model.
No network was trained on these photos or with the code that spoils them.
"""

import argparse
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from PIL import Image

from bridge.culling.choosing.judge import judge_stack
from bridge.culling.grouping.stacks import find_stacks
from bridge.culling.scoring import profile
from bridge.culling.settings import CullSettings
from bridge.culling.shot import Shot
from bridge.culling.verdict import Bucket, Verdict
from bridge.features import Analysis
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.submodels import registry
from models.training.analysing import analyser
from models.training.sets import photo_set, pictures
from tests.support import spoil

SETS = ("engagement", "delivered", "wedding-stages")
SURVIVE = ("original", "soft background", "pan")
LOSE = ("mild blur", "underexposed", "overexposed", "noise")
REJECT = ("strong blur", "shake", "soft eyes", "soft subject", "black")


def variants(photo: Image.Image, found: Analysis, random: np.random.Generator) -> Iterator[tuple[str, Image.Image]]:
    blurred = spoil.blurred(photo, random.uniform(2.5, 5))
    streaked = spoil.streaked(photo, random.uniform(10, 20), random.uniform(0, np.pi))
    yield "original", photo
    yield "mild blur", spoil.blurred(photo, random.uniform(0.7, 1.2))
    yield "underexposed", spoil.exposed(photo, -random.uniform(1.3, 2.3))
    yield "overexposed", spoil.exposed(photo, random.uniform(1.3, 2))
    yield "noise", spoil.grainy(photo, random.uniform(10, 18), random)
    yield "strong blur", blurred
    yield "shake", streaked
    yield "black", spoil.grainy(spoil.exposed(photo, -random.uniform(7, 10)), 2, random)
    if len(faces := found["faces"]["box"]):
        sizes = np.tile(faces[:, 2:] - faces[:, :2], 2)
        bodies = faces + sizes * (-1.2, -0.7, 1.2, 7)
        yield "soft eyes", spoil.patched(photo, blurred, faces + sizes * (-0.1, 0, 0.1, -0.25))
        yield "soft subject", spoil.patched(photo, blurred, bodies)
        yield "soft background", spoil.patched(blurred, photo, bodies)
        yield "pan", spoil.patched(streaked, photo, bodies)


def series(sets: Sequence[str], each: int, offset: int, draw: int) -> Iterator[list[Shot]]:
    """Every frame is framed a little differently, as in a hand-held burst, and they come in random order."""
    analyse, look_closer = analyser(off=("scene",)), analyser(["scene"])
    for name in sets:
        paths = pictures(photo_set(name))
        for path in paths[offset :: len(paths) // each][:each]:
            photo = Image.fromarray(decode(path).fitted(1800))
            random = np.random.default_rng([draw, *path.name.encode()])  # so that one series moves no other
            made = list(variants(photo, analyse(Frame(np.asarray(photo))), random))
            shots, scene = [], look_closer(Frame(np.asarray(photo)))
            for second, place in enumerate(random.permutation(len(made))):
                kind, picture = made[place]
                saved = Image.open(io.BytesIO(spoil.as_jpeg(spoil.reframed(picture, random, 0.04))))
                shots.append(
                    Shot(f"{path} {kind}", kind, analyse(Frame(np.asarray(saved))) | scene, taken=float(second))
                )
            yield shots


def culled(shots: list[Shot], keep: Callable[[Shot], bool]) -> dict[str, Verdict]:
    names = {shot.id: shot.name for shot in shots}
    stacks = find_stacks([shot for shot in shots if keep(shot)], CullSettings())
    judged = (judge_stack(stack, str(number), profile.default()) for number, stack in enumerate(stacks))
    return {names[verdict.photo]: verdict for verdicts in judged for verdict in verdicts}


def leader(shots: list[Shot]) -> str:
    """Among the original and its spoiled copies. A soft background or a pan may rightly beat the original."""
    verdicts = culled(shots, lambda shot: shot.name not in SURVIVE[1:])
    return max(verdicts, key=lambda kind: (verdicts[kind].rank == 1, verdicts[kind].score))


def report(everything: list[list[Shot]]) -> None:
    leaders = Counter(map(leader, everything))
    print(f"best frame: {leaders['original'] / len(everything):.1%} of {len(everything)} series", dict(leaders))
    whole, rejected = 0, defaultdict(list)
    for shots in everything:
        together = culled(shots, lambda shot: shot.name not in SURVIVE[1:])
        whole += len({verdict.stack for kind, verdict in together.items() if kind != "black"}) == 1
        for shot in shots:
            beside = together.get(shot.name) or culled(shots, lambda other: other.name in SURVIVE)[shot.name]
            (alone,) = judge_stack([shot], "", profile.default())
            rejected[shot.name].append([verdict.bucket is Bucket.REJECT for verdict in (beside, alone)])
    print(f"one stack: {whole / len(everything):.1%} of series\nrejected in its series, and when shot alone:")
    for kind in SURVIVE + LOSE + REJECT:
        print("  {:16} {:4.0%} {:4.0%}".format(kind, *np.mean(rejected[kind], axis=0)))


def ablation(everything: list[list[Shot]]) -> None:
    print("best frame without the features of:")
    for name in (measured := everything[0][0].analysis.keys()):
        on = {submodel.name for submodel in registry.chosen(off=[name])} & measured
        right = [
            leader([Shot(one.id, one.name, {key: one.analysis[key] for key in on}, taken=one.taken) for one in shots])
            == "original"
            for shots in everything
        ]
        print(f"  {name:16} {np.mean(right):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--each", type=int, default=35, help="photos from each set")
    parser.add_argument("--offset", type=int, default=2, help="of the first photo that is taken")
    parser.add_argument("--draws", type=int, default=3, help="of the random spoiling")
    arguments = parser.parse_args()
    draws = [list(series(arguments.sets, arguments.each, arguments.offset, draw)) for draw in range(arguments.draws)]
    print(
        "best frame in each draw:", *(f"{np.mean([leader(one) == 'original' for one in draw]):.1%}" for draw in draws)
    )
    report(everything := [shots for draw in draws for shots in draw])
    ablation(everything)


if __name__ == "__main__":
    main()
