"""The old name of scan.py."""

from bridge.pipeline.scan import *  # noqa: F403
