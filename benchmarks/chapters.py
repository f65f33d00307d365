"""Chapters and clock offsets. No whole wedding by two shooters was available, so both days are assembled."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from bridge.culling.grouping.chapters import ChapterSettings, find_chapters
from bridge.culling.grouping.clocks import clock_offsets
from bridge.culling.shot import Shot
from bridge.inference import weights
from bridge.photos.decode import decode
from bridge.photos.metadata.read import read_record
from bridge.submodels.scene import embedding
from models.training.sets import photo_set, pictures

STAGES = ("Detail", "Getting Ready", "Ceremony", "Bride Groom Bridal Party", "Reception", "Booth Photos")
CLOCK_ERRORS = (0, -95, 437, 3600, -7500)


def shot(path: Path) -> Shot:
    analysis = {"embedding": embedding.measure(decode(path), {})}
    return Shot(str(path), path.stem, analysis, "first", read_record(path).taken)


def stages_in_a_row(random: np.random.Generator) -> None:
    """Each stage's photos, shuffled, 40 seconds apart and with no pause between stages."""
    stages = [[shot(path) for path in pictures(photo_set("wedding-stages") / stage)] for stage in STAGES]
    truth = [number for number, stage in enumerate(stages) for _ in stage]
    scores = []
    for _ in range(20):
        order = [stage[index] for stage in stages for index in random.permutation(len(stage))]
        day = [replace(frame, taken=40.0 * place) for place, frame in enumerate(order)]
        scores.append(adjusted_mutual_info_score(truth, list(find_chapters(day, ChapterSettings()).values())))
    print(f"wedding-stages, used to choose settings: adjusted mutual information {np.mean(scores):.2f}")


def two_shooters(name: str, random: np.random.Generator) -> None:
    """Two fifths of a real shoot's frames go to a second camera with a wrong clock."""
    shots = [frame for frame in map(shot, pictures(photo_set(name))) if frame.taken is not None]
    misses = []
    for error in CLOCK_ERRORS * 6:
        day = [replace(s, camera="second", taken=s.taken + error) if random.random() < 0.4 else s for s in shots]
        offsets = clock_offsets(day, {})
        misses.append(abs(offsets["first"] - offsets["second"] - error))
    print(f"{name}: clock offset wrong by {np.median(misses):.0f} s in the median, {max(misses):.0f} s at worst")


def main() -> None:
    weights.ensure(["backbone"])
    random = np.random.default_rng(0)
    stages_in_a_row(random)
    for name in ("engagement", "temple", "delivered"):
        two_shooters(name, random)


if __name__ == "__main__":
    main()
