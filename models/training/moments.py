"""Store the scene model's vector of each phrase in models/moments.toml, so that a cull needs no text model."""

import argparse
from pathlib import Path

import numpy as np

from bridge.culling import moments
from bridge.inference import siglip
from models.training.sets import MODELS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=MODELS)
    phrases = moments.phrases()
    np.savez(
        parser.parse_args().out / "moments.npz",
        phrases=phrases,
        vectors=siglip.text_vectors(phrases).astype(np.float16),
        calibration=[siglip.SCALE, siglip.BIAS],
    )


if __name__ == "__main__":
    main()
