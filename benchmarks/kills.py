"""Kill cull, undo and serve at random moments. It stops at the first loss, or says where the kills landed."""

import argparse
import os
import tempfile
from pathlib import Path

from tests.support.kills import Ordeal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["CULLBRIDGE_HOME"] = str(Path(work, "home"))
        Path(work, "home").mkdir()
        ordeal = Ordeal(Path(work, "shoot").resolve(), 60, options.seed)
        while sum(count for (_, when), count in ordeal.landed.items() if when != "too late") < options.kills:
            ordeal.kill(ordeal.random.choice(["cull", "cull", "undo", "serve"]))
        ordeal.finish()
    for (verb, when), count in sorted(ordeal.landed.items()):
        print(f"{verb:6} {when:14} {count:3}")
    print("No original changed, no sidecar was broken, no rating was lost, and the next run finished the job.")


if __name__ == "__main__":
    main()
