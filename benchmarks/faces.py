"""Faces found, eyes read, head pose, and people told apart, on data that nothing was trained on."""

import csv
import itertools
from collections import Counter, defaultdict

import numpy as np
from sklearn.metrics import roc_auc_score

from bridge.culling.people.people import casts
from bridge.culling.rules import RULES
from bridge.culling.shot import Shot
from bridge.features import Analysis
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from models.training import cew
from models.training.analysing import analyser
from models.training.people import TRAINING_SITTERS, sitters_pose, sittings
from models.training.sets import SHARED


def groups() -> None:
    analyse, labelled = analyser(["faces"]), defaultdict(list)
    with (SHARED / "photos/groups/labels.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            labelled[row["file"]].append([int(row[key]) for key in "xywh"])
    hits = others = 0
    for name, boxes in labelled.items():
        faces = analyse(decode(SHARED / "photos/groups" / name))["faces"]
        middles = (faces["box"][:, :2] + faces["box"][:, 2:]) / 2 * faces["frame"]
        found = sum(((middles > (x, y)) & (middles < (x + w, y + h))).all(axis=1).any() for x, y, w, h in boxes)
        hits, others = hits + found, others + len(middles) - found
    print(f"groups: {hits} of {sum(map(len, labelled.values()))} labelled faces found, and {others} unlabelled")


def largest(analysis: Analysis) -> int | None:
    boxes = analysis["faces"]["box"]
    return int(np.argmax(boxes[:, 2] - boxes[:, 0])) if len(boxes) else None


def eyes() -> None:
    analyse, counts, ratios = analyser(["eyes", "sharpness"]), Counter[str](), []
    for row, picture in cew.labelled_faces("cew"):
        if cew.split_of(row["group"]) == "test":
            analysis, truth = analyse(Frame(picture)), "closed" if row["closed"] == "1" else "open"
            face = largest(analysis)
            said = "unknown" if face is None else casts([Shot("", "", analysis)])[0].eyes[face]
            counts["unknown" if said == "unknown" else "right" if said == truth else f"{truth} read as {said}"] += 1
            if face is not None and (readable := analysis["eyes"]["readable"][face]).any():
                ratios.append((truth == "open", analysis["eyes"]["ratio"][face, readable].mean()))
    decided = counts.total() - counts["unknown"]
    print(f"CEW test: {counts['right'] / decided:.1%} right, {counts['unknown'] / counts.total():.1%} unknown", counts)
    print(f"  the aspect ratio alone: AUC {roc_auc_score(*zip(*ratios, strict=True)):.3f}")


def sitters() -> None:
    analyse, looks, errors = analyser(["people"]), [], []
    for sitting, paths in enumerate(sittings(range(TRAINING_SITTERS.stop, 16), 30)):
        for path in paths:
            analysis = analyse(decode(path))
            if (face := largest(analysis)) is not None:
                pitch, yaw = sitters_pose(path)
                errors.append(analysis["faces"]["pose"][face, :2] - (-yaw, pitch))
                looks.append((sitting, analysis["people"]["looks"][face].astype(np.float32)))
    print("Pointing'04 within 30 degrees: mean error of yaw {:.1f}, of pitch {:.1f}".format(*np.abs(errors).mean(0)))
    same, different = [], []
    for (one, mine), (other, theirs) in itertools.combinations(looks, 2):
        if one == other or one // 2 != other // 2:  # each person sat twice, in other clothes
            (same if one == other else different).append(mine @ theirs)
    print(f"  one sitting taken for two people: {np.mean(np.array(same) < RULES.matching.same_person):.1%}")
    print(f"  two people taken for one: {np.mean(np.array(different) >= RULES.matching.same_person):.1%}")


def main() -> None:
    groups()
    eyes()
    sitters()


if __name__ == "__main__":
    main()
