"""Cullbridge: the first pass of a photo cull, on the photographer's own computer."""

import os

# ONNX Runtime sends usage reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
