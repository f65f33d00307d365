"""Frames as they are shot: tethering, bursts, crops and the selection."""
