"""What verbs print. Rows go to standard output; progress and complaints go to standard error."""

import json
import re
import sys
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

printed: set[int] = set()  # what a verb that starts over, after the database was rebuilt, must not print again


def say(line: str = "", error: bool = False) -> None:
    """Print one line. A file's name stays text, whatever it holds: nothing in it can steer the terminal."""
    print(_CONTROL.sub(lambda match: repr(match[0])[1:-1], line), file=sys.stderr if error else sys.stdout, flush=True)


def print_row(row: dict[str, Any]) -> None:
    print(json.dumps(row), flush=True)  # a closed pipe then shows here, where it is handled, and not at exit
