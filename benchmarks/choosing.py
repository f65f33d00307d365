"""Does it choose as a photographer would? Moments, galleries, rankings, spares and stacks, from the command's JSON."""

import argparse
import csv
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from benchmarks.command import cullbridge
from benchmarks.sheets import contact_sheet
from models.training.ensemble import TRAINING_SHOOTS
from models.training.ensemble_pairs import choices
from models.training.sets import SHARED, photo_set

Rows = dict[str, dict[str, Any]]
Cull = Callable[..., Rows]

SHOOTS = ("wedding-day", "delivered", "wedding-stages", "engagement", "match-1", "match-2")
GALLERIES = {"wedding-day": "15%", "engagement": "20%", "delivered": "20%", "match-2": "20%"}
ENGAGEMENT = {"the ring": ("0329", "0330", "0331", "0339", "0340", "0342"), "the leap": ("0456",)}  # model-labelled
KISSES = ("0101", "0102", "0103", "0278", "0280", "0416", "0438", "0470", "0471", "0503", "0504")  # likewise


def cull(home: Path, folder: Path, *options: str) -> Rows:
    rows = map(json.loads, cullbridge(home, "cull", "--dry-run", "--json", folder, *options).output.splitlines())
    return {Path(row["path"]).relative_to(folder.resolve()).as_posix(): row for row in rows}


def labels(name: str) -> list[dict[str, str]]:
    with (SHARED / "labels" / f"{name}.csv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def keepers(rows: Rows) -> list[str]:
    return sorted(name for name, row in rows.items() if row["bucket"] == "keep")


def by_stack(rows: Rows) -> list[list[dict[str, Any]]]:
    found = defaultdict(list)
    for row in rows.values():
        found[row["stack"]].append(row)
    return list(found.values())


def shares(name: str, rows: Rows) -> None:
    counts = Counter("spare" if row["spare"] else row["bucket"] for row in rows.values())
    kinds = ("keep", "spare", "maybe", "reject")
    print(f"{name}:", ", ".join(f"{kind} {counts[kind]} ({counts[kind] / len(rows):.1%})" for kind in kinds))


def stacks(name: str, rows: Rows) -> None:
    stacked, twins, one_pose = np.array(
        [
            [rows[one["file"]]["stack"] == rows[other["file"]]["stack"]]
            + [one[key] == other[key] for key in ("near_duplicate_group", "same_pose_group")]
            for one, other in itertools.combinations(labels("engagement"), 2)
        ]
    ).T
    print(f"stacks, {name}: precision {one_pose[stacked].mean():.2f}, recall {stacked[twins].mean():.2f}")


def plays(culled: Cull) -> None:
    for name in ("match-1", "match-2"):
        playing = [stack for stack in by_stack(culled(name)) if any("action" in row["moments"] for row in stack)]
        longest = max(np.ptp([row["taken"] for row in stack]) for stack in playing)
        print(f"{name}: {len(playing)} stacks of action, the longest {longest:.0f} s")


def wedding(culled: Cull) -> None:
    truth, rows = {row["file"]: row["moment"] for row in labels("wedding-day")}, culled("wedding-day")
    kept = Counter(truth.get(name) for name in keepers(culled("wedding-day", "--keep", "15%")))
    kinds = Counter(moment for name, moment in truth.items() if name in rows and moment != "unsure")
    print("wedding-day at 15%:", ", ".join(f"{kind} {kept[kind]} of {count}" for kind, count in kinds.items()))
    called = Counter(truth.get(name) for name, row in rows.items() if "kiss" in row["moments"])
    sure = called.total() - called["unsure"]
    print(f"kiss: right {called['kiss']} of {sure} times, and finds {called['kiss']} of {kinds['kiss']}")


def engagement(culled: Cull) -> None:
    kept = keepers(culled("engagement", "--keep", "20%"))
    poses = Counter(row["same_pose_group"] for row in labels("engagement") if row["file"] in kept)
    has = {
        what: any(name[4:8] in frames for name in kept) for what, frames in (ENGAGEMENT | {"a kiss": KISSES}).items()
    }
    print(f"engagement at 20%: {has}; poses taken twice: {sum(count > 1 for count in poses.values())}")


def ranking(rows: Rows) -> None:
    ranks = {row["file"]: np.mean([int(row[key]) for key in ("r1", "r2", "r3", "r4")]) for row in labels("ranked")}
    agreement = spearmanr([-ranks[name] for name in rows], [row["score"] for row in rows.values()]).statistic
    rejected = sum(rows[name]["bucket"] == "reject" for name in sorted(ranks, key=ranks.__getitem__)[:10])

    def eyes_of(row: dict[str, Any]) -> set[str]:
        return {face["eyes"] for face in row["faces"] if not face["bystander"]}

    def having(stack: list[dict[str, Any]], eyes: str) -> list[int]:
        return [row["rank"] for row in stack if row["bucket"] != "reject" and eyes_of(row) == {eyes}]

    pairs = (itertools.product(having(stack, "closed"), having(stack, "open")) for stack in by_stack(rows))
    ahead = sum(closed < opened for closed, opened in itertools.chain.from_iterable(pairs))
    print(f"ranked: Spearman {agreement:.2f}, {rejected} of 10 favourites rejected, ", end="")
    print(f"closed eyes ahead of open ones that are not rejected {ahead} times")


def real_choices(culled: Cull) -> None:
    right = defaultdict(list)
    for name, better, worse in choices():
        right[name].append(culled(name)[better]["score"] > culled(name)[worse]["score"])
    for name, found in right.items():
        part = "fitted on" if name in TRAINING_SHOOTS else "held out"
        print(f"the preferred frame scores higher, {name} ({part}): {sum(found)} of {len(found)}")


def real_blur(culled: Cull) -> None:
    marks = {"shake": "", "blur-triplets": r"_[FM]\.", "blur-labelled": "^blur/"}  # in the names of the blurred photos
    for name, mark in marks.items():
        counts = Counter((bool(re.search(mark, file)), row["bucket"] == "reject") for file, row in culled(name).items())
        print(f"{name}: {counts[True, True]} blurred photos rejected and {counts[True, False]} not;", end=" ")
        print(f"{counts[False, True]} sharp ones rejected and {counts[False, False]} not")


def sheets(culled: Cull, folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, share in GALLERIES.items():
        rows = culled(name, "--keep", share)
        best = [row for row in culled(name).values() if row["tier"] == "outstanding"]
        for kind, some in (("gallery", [rows[one] for one in keepers(rows)]), ("highlights", best)):
            captioned = [(row["path"], f"{Path(row['path']).stem}: {', '.join(row['reasons'])}") for row in some]
            contact_sheet(folder / f"{name} {kind}.jpg", sorted(captioned), 10 if len(some) > 30 else 6)
    said = [(row, reason) for name in SHOOTS for row in culled(name).values() for reason in row["reasons"]]
    drawn = random.Random(seed).sample(said, 100)
    for page in range(0, 100, 20):
        captioned = [(row["path"], f"{Path(row['path']).stem}: {reason}") for row, reason in drawn[page : page + 20]]
        contact_sheet(folder / f"reasons {page // 20 + 1}.jpg", captioned, 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keep the analysis here, for a quick second run")
    parser.add_argument("--sheets", type=Path, help="write the galleries, and 100 reasons to check, to this folder")
    parser.add_argument("--seed", type=int, default=0, help="for drawing the reasons")
    parser.add_argument("--short", action="store_true", help="leave out blur, best frame and topics")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        culled = cache(lambda name, *options: cull(arguments.home or Path(home), photo_set(name), *options))
        for name in SHOOTS:
            shares(name, culled(name))
        stacks("engagement", culled("engagement"))
        ranking(culled("ranked"))
        for measure in (plays, wedding, engagement, real_choices, real_blur):
            measure(culled)
        if arguments.sheets:
            sheets(culled, arguments.sheets, arguments.seed)
    for name in () if arguments.short else ("blur", "best_frame", "topics"):
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


if __name__ == "__main__":
    main()
