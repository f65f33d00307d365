"""The command line, one file for each verb. Only the verb that is asked for is imported."""

import sys
from collections.abc import Sequence

# Each verb is a module here with either a function `run` or, for a verb with verbs of its own, a Typer `app`.
VERBS = {
    "cull": "Sort a shoot into keep, maybe and reject, and write sidecars.",
    "explain": "Say why a photo got its verdict.",
    "undo": "Take back what culling wrote in a folder.",
    "learn": "Learn your taste from your ratings and corrections.",
    "serve": "Watch folders, and serve the review page and the editors' plugins.",
    "plugin": "Install the plugin for Lightroom Classic or darktable.",
    "tether": "Save and cull frames from a camera, a hot folder or a robot.",
    "select": "Choose a varied set of the best pictures.",
    "robot": "Drive the robot photographer, or simulate it.",
    "topics": "Find what an archive is about, and its rare photos.",
    "doctor": "Check that everything Cullbridge needs is there.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    # Imported here because every worker process imports this module as it starts.
    from bridge.cli.app import run
    from bridge.pipeline.workers import use_one_thread

    use_one_thread()
    sys.exit(run(sys.argv[1:] if arguments is None else arguments))
