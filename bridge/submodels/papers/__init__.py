"""The published methods, kept as alternatives and baselines."""
