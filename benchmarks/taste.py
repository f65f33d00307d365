"""How quickly `learn` finds five simulated photographers' tastes, and what it makes of one real person's ratings.

Each simulated photographer judges edits of finished wedding photos by a hidden rule, with a tenth of their decisions
flipped. The rule reads the edit that was made and plain measures of the photo, not the ensemble's traits.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

from benchmarks.command import cullbridge
from bridge.culling.scoring import ensemble, traits
from bridge.culling.scoring.profile import default
from bridge.culling.shot import Shot
from bridge.errors import CullbridgeError
from bridge.features import EMOTIONS
from bridge.photos.decode import decode
from bridge.photos.frame import Frame
from bridge.taste.fit import StackChoices
from bridge.taste.validation import learn_taste
from models.training.analysing import analyser
from models.training.sets import photo_set, pictures
from tests.support import spoil

EDITS_A_PHOTO = 2
DECISIONS = (30, 50, 100, 150)
Facts = dict[str, np.ndarray]

# What each photographer is drawn to. All dislike darkness, and all but the last dislike blur.
TASTES: dict[str, Callable[[Facts], np.ndarray]] = {
    "warm": lambda facts: 1.5 * facts["yellowness"] - facts["blur"],
    "wide": lambda facts: -1.5 * facts["subject size"] - facts["blur"],
    "unsmiling": lambda facts: -1.5 * facts["happiest face"] - facts["blur"],
    "black-and-white": lambda facts: 1.5 * facts["grey"] - facts["blur"],
    "tolerant of blur": lambda facts: 0.5 * facts["happiest face"],
}


def edited(photo: Image.Image, random: np.random.Generator) -> tuple[np.ndarray, dict[str, float]]:
    blur = random.uniform(0.7, 3) * (random.random() < 0.35)
    stops = random.uniform(1, 3) * (random.random() < 0.3)
    warming = random.normal(0, 0.06)
    photo = spoil.exposed(spoil.blurred(photo, blur) if blur else photo, -stops)
    pixels = cv2.transform(np.asarray(photo), np.diag([1 + warming, 1, 1 - warming]))
    if random.random() < 0.25 or np.ptp(np.asarray(photo)[::16, ::16], axis=2).mean() < 2:
        pixels = np.asarray(photo.convert("L").convert("RGB"))
    lab = cv2.cvtColor(np.ascontiguousarray(pixels[::16, ::16]), cv2.COLOR_RGB2Lab) - 128.0
    grey = float(np.abs(lab[..., 1:]).max() < 2)
    return pixels, {"blur": blur, "darkness": stops, "yellowness": lab[..., 2].mean(), "grey": grey}


def gallery() -> tuple[np.ndarray, Facts]:
    """The traits of every edit of every photo, and the facts about it, each with a deviation of one."""
    analyse, random, rows, facts = analyser(), np.random.default_rng(0), [], []
    for path in pictures(photo_set("delivered")) + pictures(photo_set("wedding-stages")):
        photo = Image.fromarray(decode(path).fitted(1200))
        for _ in range(EDITS_A_PHOTO):
            pixels, known = edited(photo, random)
            analysis = analyse(Frame(pixels))
            happy = analysis["emotion"]["faces"][:, EMOTIONS.index("happy")]
            known["happiest face"] = happy.max() if len(happy) else 0.5
            known["subject size"] = (analysis["subject"]["subject"] > 127).mean()
            rows.append(traits.table([Shot(path.name, path.stem, analysis)])[0])
            facts.append(known)
    columns = {name: np.array([known[name] for known in facts]) for name in facts[0]}
    return np.array(rows), {name: column / column.std() for name, column in columns.items()}


def trial(table: np.ndarray, appeal: np.ndarray, count: int, seed: int) -> tuple[float, float, float, bool]:
    """On other photos: the AUC of the profile in force, the same against flipped labels, and the built-in one's."""
    random = np.random.default_rng(seed)
    appeal = appeal + random.normal(0, 0.3, len(appeal))  # no rule explains everything
    liked = appeal > np.quantile(appeal, 0.6)
    said = liked ^ (random.random(len(liked)) < 0.1)
    photos = random.permutation(len(table) // EDITS_A_PHOTO)
    seen = photos[:count] * EDITS_A_PHOTO + random.integers(EDITS_A_PHOTO, size=count)
    unseen = np.isin(np.arange(len(table)) // EDITS_A_PHOTO, photos[count:])
    try:
        taste = learn_taste([StackChoices(table[[row]], said[[row]]) for row in seen])
        profile = taste.profile if taste.better else default()
    except CullbridgeError:
        profile = default()
    ours, usual = (ensemble.logits(table[unseen], one) for one in (profile, default()))
    pairs = (liked, ours), (said, ours), (liked, usual)
    return *(roc_auc_score(labels[unseen], scores) for labels, scores in pairs), profile is not default()


def simulated(table: np.ndarray, facts: Facts, trials: int = 50) -> None:
    print(f"Held-out AUC (and how often the profile was adopted), the mean of {trials} trials; target 0.85 at 100")
    print(f"  {'decisions':18}{'0':6}", *(f"{count:<12}" for count in DECISIONS), "100, against flipped labels")
    appeals = {name: taste(facts) - 0.7 * facts["darkness"] for name, taste in TASTES.items()}
    for name, appeal in (appeals | {"at random": np.zeros(len(table))}).items():
        means = {
            count: np.mean([trial(table, appeal, count, seed) for seed in range(trials)], 0) for count in DECISIONS
        }
        cells = (f"{f'{mean[0]:.2f} ({mean[3]:.0%})':12}" for mean in means.values())
        print(f"  {name:18}{means[100][2]:<6.2f}", *cells, f"{means[100][1]:.2f}")


def real() -> None:
    print("The set `rated`, through the command:")
    with tempfile.TemporaryDirectory() as home:
        for keep, drop in (("4+", "1-3"), ("1+", "unrated")):
            print(cullbridge(Path(home), "learn", photo_set("rated"), "--keep", keep, "--drop", drop).output)


def main() -> None:
    simulated(*gallery())
    real()


if __name__ == "__main__":
    main()
