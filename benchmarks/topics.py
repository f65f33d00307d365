"""How well each method's topics match the folders of a labelled set, from the installed command's JSON."""

import json
import tempfile
from pathlib import Path

from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.command import cullbridge
from bridge.topics.survey import Method
from models.training.sets import photo_set, pictures


def agreement(home: Path, photos: list[Path], method: Method) -> str:
    output = cullbridge(home, "topics", "--json", "--method", method, *photos).output
    rows = [json.loads(line) for line in output.splitlines()]
    topics = [row["topic"] for row in rows]
    score = adjusted_mutual_info_score([Path(row["path"]).parent.name for row in rows], topics)
    return f"{method} {score:.3f} ({len(set(topics))} topics)"


def main() -> None:
    scenes = pictures(photo_set("scenes"))
    sets = {
        "scenes, a fifth that was not used to choose settings": scenes[2::5],
        "wedding-stages, which was seen while the vocabulary was written": pictures(photo_set("wedding-stages")),
    }
    print("Adjusted mutual information")
    with tempfile.TemporaryDirectory() as home:
        for name, photos in sets.items():
            print(f"{name}:", ", ".join(agreement(Path(home), photos, method) for method in Method), flush=True)


if __name__ == "__main__":
    main()
