"""The command line, one file for each verb. Only the verb that is asked for is imported."""

import gc
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    # Imported here because every worker process imports this module as it starts.
    from bridge.cli.app import run
    from bridge.workers.pool import use_one_thread

    use_one_thread()
    status = run(sys.argv[1:] if arguments is None else arguments)
    gc.freeze()  # or Python sweeps every object on its way out, which takes a twentieth of a second
    sys.exit(status)
