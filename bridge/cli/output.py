"""What verbs print. Rows go to standard output; progress and complaints go to standard error."""

import errno
import json
import os
import re
import sys
from typing import Any, TextIO

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

printed: set[int] = set()  # what a verb that starts over, after the database was rebuilt, must not print again


def say(line: str = "", error: bool = False) -> None:
    """Print one line. A file's name stays text, whatever it holds: nothing in it can steer the terminal."""
    _print(_CONTROL.sub(lambda match: repr(match[0])[1:-1], line), sys.stderr if error else sys.stdout)


def print_row(row: dict[str, Any]) -> None:
    _print(json.dumps(row), sys.stdout)


def _print(line: str, stream: TextIO) -> None:
    """End quietly once the reader has gone, as after `| head`."""
    try:
        print(line, file=stream, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second for a closed pipe
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the flush at exit would fail again
        sys.exit(1)
