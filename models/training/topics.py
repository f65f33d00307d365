"""Write models/topics.npz: the vectors of the captions in topics.toml, so that naming needs no text model."""

import tomllib

import numpy as np

from bridge.inference.siglip import text_vectors
from models.training.sets import MODELS


def entries() -> list[tuple[str, str, str]]:
    """Each word, its topic and its caption."""
    sections = tomllib.loads((MODELS / "topics.toml").read_text(encoding="utf-8")).values()
    return [
        (word, topic, caption)
        for section in sections
        for topic, value in section.items()
        for word, caption in (value if isinstance(value, dict) else {topic: value}).items()
    ]


def main() -> None:
    words, topics, captions = zip(*entries(), strict=True)
    vectors = text_vectors(captions).astype(np.float16)
    np.savez_compressed(MODELS / "topics.npz", words=words, topics=topics, captions=captions, vectors=vectors)


if __name__ == "__main__":
    main()
