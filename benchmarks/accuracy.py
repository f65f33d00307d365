"""Every measurement of the models and the cull, one after another."""

import subprocess
import sys

PARTS = (
    ["faces"],
    ["emotion"],
    ["subject"],
    ["quality_tables"],
    ["choosing"],
    ["stacks"],
    ["taste"],
    ["fairness"],
    ["speed", "--only", "submodels", "photoml", "analysed"],
)


def main() -> None:
    for name, *options in PARTS:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)


if __name__ == "__main__":
    main()
