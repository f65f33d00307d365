"""The class names of InceptionV3 and of the object detector."""

import json
from functools import cache

from bridge.inference.manifest import manifest


@cache
def class_names(weights: str) -> dict[int, str]:
    """A model's own name for each class; `weights` is its list in the manifest."""
    listed = json.loads(manifest()[weights].path.read_bytes())["id2label"]
    return {int(number): names.partition(",")[0] for number, names in listed.items()}
