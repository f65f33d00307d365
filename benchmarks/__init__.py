"""Speed and accuracy, measured on real photos. Run one with `python -m benchmarks.NAME` from a checkout."""

from bridge.workers.pool import use_one_thread

use_one_thread()  # as the command does; numpy's idle threads spin, which would double a CPU time
