"""Frames on their way to the daemon. Each stays on disk until the daemon has culled the very same bytes."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import httpx

from bridge.capture.saving import save_new
from bridge.errors import CullbridgeError
from bridge.photos.scan import scan

RETRY_SECONDS = 2.0
_REFUSED_FOR_GOOD = (400, 413, 415)


class Destination(NamedTuple):
    url: str
    token: str


class Outbox:
    """It also sends what an earlier run left. `find` says where to, and raises while there is no daemon."""

    def __init__(self, root: Path, find: Callable[[], Destination], tell: Callable[[str], None]) -> None:
        self._queue, self._refused = root / ".outbox", root / "refused"  # with the dot, no cull looks inside
        self._find, self._tell = find, tell
        self._trouble = ""
        self._wake, self._closing = threading.Event(), threading.Event()
        self._queue.mkdir(parents=True, exist_ok=True)
        self._thread = threading.Thread(target=self._run, name="outbox", daemon=True)
        self._thread.start()

    def folder_for(self, burst: str) -> Path:
        """Save a frame here, then call `send`."""
        (self._queue / burst).mkdir(exist_ok=True)
        return self._queue / burst

    def send(self) -> None:
        self._wake.set()

    def close(self) -> int:
        """One last try. Gives the number of files that are still queued."""
        self._closing.set()
        self._wake.set()
        self._thread.join()
        for folder in [*self._queue.iterdir(), self._queue]:
            with suppress(OSError):  # it is not empty
                folder.rmdir()
        return len(self._waiting())

    def _waiting(self) -> list[Path]:
        return [file.path for file in scan([self._queue]).files]

    def _run(self) -> None:
        with httpx.Client(timeout=httpx.Timeout(120, connect=5), trust_env=False) as http:
            while True:
                self._wake.clear()
                last = self._closing.is_set()
                trouble = self._try(http)
                if trouble != self._trouble:
                    self._tell(f"frames are queued on disk: {trouble}" if trouble else "the queued frames were sent")
                    self._trouble = trouble
                if last:
                    return
                (self._closing if trouble else self._wake).wait(RETRY_SECONDS if trouble else None)

    def _try(self, http: httpx.Client) -> str:
        try:
            waiting = self._waiting()
            for folder in dict.fromkeys(path.parent for path in waiting):
                url, token = self._find()
                http.headers["Authorization"] = f"Bearer {token}"
                route = f"{url.rstrip('/')}/api/v1/bursts/{quote(folder.name)}"
                if sent := [path for path in waiting if path.parent == folder and self._put(http, route, path)]:
                    _answer(http.post(route))
                for path in sent:
                    path.unlink()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return f"the daemon cannot be reached ({error})"
        except (CullbridgeError, OSError) as error:
            return str(error)
        return ""

    def _put(self, http: httpx.Client, route: str, path: Path) -> bool:
        data = path.read_bytes()
        response = http.put(f"{route}/{quote(path.name)}", content=data)
        if response.status_code in _REFUSED_FOR_GOOD:  # it must not hold up the frames behind it
            self._refused.mkdir(exist_ok=True)
            with path.open("rb") as file:
                kept = save_new(file, self._refused / path.name)
            path.unlink()
            self._tell(f"the daemon refused a frame, which is kept as {kept}: {response.text.strip()[:200]}")
            return False
        if _answer(response).get("sha256") != hashlib.sha256(data).hexdigest():
            raise CullbridgeError(f"{path.name} was damaged on the way")
        return True


def _answer(response: httpx.Response) -> dict:
    try:
        answer = dict(response.json())
    except (ValueError, TypeError):
        raise CullbridgeError(f"something other than Cullbridge answers at {response.url.netloc.decode()}") from None
    if not response.is_success:
        raise CullbridgeError(answer.get("error", response.reason_phrase))
    return answer
