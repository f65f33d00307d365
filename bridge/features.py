"""What submodels hand to culling: named arrays and nothing else."""

import numpy as np

# One submodel's result for one photo. An array about faces has one row for each face, left to right.
Features = dict[str, np.ndarray]

# A photo's features by submodel name. A submodel that is switched off is absent.
Analysis = dict[str, Features]

# The order of the emotion submodel's columns.
EMOTIONS = ("angry", "disgusted", "fearful", "happy", "sad", "surprised", "neutral")
