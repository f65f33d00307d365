"""Stacks, scores and buckets from numbers alone, with no I/O: Features -> Verdicts."""
