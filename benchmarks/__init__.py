"""Speed and accuracy, measured on real photos. Run one with `python -m benchmarks.NAME` from a checkout."""
