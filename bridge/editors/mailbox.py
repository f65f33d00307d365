"""The API through files, for darktable: its Lua has no sockets, and on Windows each command opens a window.

NAME.request holds a path, an Authorization header and any body, each beginning on a line of its own. Whoever removes
it has it: the daemon, or a plugin that has given up. NAME.answer holds the status, and the body from the next line on.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from bridge.folders import state_folder

log = logging.getLogger(__name__)

SECONDS_A_LOOK, SECONDS_AN_IDLE_LOOK = 0.04, 0.4
SECONDS_BEFORE_IDLE = 10
SECONDS_WAITED_FOR = 60  # by the plugin; what is older was left by a darktable that has gone
MAX_BYTES = 17 << 20  # more than the API takes, so that it is the one to refuse


def folder() -> Path:
    return state_folder() / "mailbox"


@contextmanager
def answering(port: int) -> Iterator[None]:
    """Passes requests on to the daemon's own port."""
    box, stop = folder(), threading.Event()
    box.mkdir(mode=0o700, exist_ok=True)
    thread = threading.Thread(target=_collect, args=(box, port, stop), name="mailbox")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _collect(box: Path, port: int, stop: threading.Event) -> None:
    idle_from = 0.0
    while not stop.wait(SECONDS_A_LOOK if time.monotonic() < idle_from else SECONDS_AN_IDLE_LOOK):
        with suppress(OSError):  # a file was taken back, or Windows has it locked for a moment
            for file in box.iterdir():
                if time.time() - file.stat().st_mtime > SECONDS_WAITED_FOR:
                    file.unlink()
                elif file.suffix == ".request":
                    with file.open("rb") as stream:
                        request = stream.read(MAX_BYTES)
                    file.unlink()
                    threading.Thread(target=_answer, args=(file, request, port), daemon=True).start()
                    idle_from = time.monotonic() + SECONDS_BEFORE_IDLE


def _answer(file: Path, request: bytes, port: int) -> None:
    try:
        path, authorization, body = request.split(b"\n", 2)
        headers = {"Authorization": authorization.decode(), "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", port, timeout=SECONDS_WAITED_FOR)) as connection:
            connection.request("POST" if body else "GET", path.decode(), body or None, headers)
            response = connection.getresponse()
            answer = b"%d\n%s" % (response.status, response.read())
    except (OSError, ValueError, HTTPException):
        answer = b"\n"  # as if no daemon were there
    try:
        file.with_suffix(".part").write_bytes(answer)
        file.with_suffix(".part").replace(file.with_suffix(".answer"))
    except OSError as error:
        log.warning("cannot answer darktable: %s", error)
