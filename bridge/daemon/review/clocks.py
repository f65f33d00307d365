"""The seconds to add to each camera's clock, so that the page tells two shooters' day in order."""

from bridge.library import estimated_offsets as clocks  # noqa: F401
