"""Write models/topics.npz: the vectors of the captions in topics.toml, so that naming needs no text model."""

import tomllib

import numpy as np

from bridge.inference.siglip import text_vectors
from models.training.sets import MODELS


def captions() -> dict[str, str]:
    sections = tomllib.loads((MODELS / "topics.toml").read_text(encoding="utf-8"))
    return {name: caption for section in sections.values() for name, caption in section.items()}


def main() -> None:
    names, texts = zip(*captions().items(), strict=True)
    np.savez_compressed(MODELS / "topics.npz", names=names, captions=texts, vectors=text_vectors(texts).astype("f2"))


if __name__ == "__main__":
    main()
