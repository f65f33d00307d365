"""One daemon for each home, and how the programs of the same user find it."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bridge.errors import CullbridgeError
from bridge.folders import state_folder


class AlreadyRunning(CullbridgeError):
    pass


@dataclass(frozen=True)
class Address:
    port: int
    token: str

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def page(self) -> str:
        """Browsers do not send what follows the #, so the token reaches no log and no Referer."""
        return f"{self.url}/#token={self.token}"

    def call(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """GET a route of the API, or POST a body to it."""
        import httpx

        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        try:
            url = f"{self.url}/api/v1/{route}"
            # Plain HTTP on loopback, so there is nothing to verify, and loading the certificates takes 15 ms.
            options: dict[str, Any] = {"timeout": 120, "trust_env": False, "verify": False}
            response = httpx.request(method, url, content=content, headers=headers, **options)
            answer = response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise CullbridgeError(f"the daemon on port {self.port} does not answer: {error}") from error
        if response.is_error:
            raise CullbridgeError(answer["error"])
        return answer


@contextmanager
def sole_instance() -> Iterator[None]:
    """The system drops the lock when its holder dies, so a killed daemon blocks nothing."""
    state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = _lock().acquire(timeout=0.2)  # `running` holds it for a moment
    except Timeout:
        raise AlreadyRunning("the daemon is running already") from None
    with held:
        _address_file().unlink(missing_ok=True)
        try:
            yield
        finally:
            _address_file().unlink(missing_ok=True)


def announce(address: Address) -> None:
    _write_private(_address_file(), json.dumps({"port": address.port, "token": address.token, "pid": os.getpid()}))


def running() -> Address | None:
    with suppress(FileNotFoundError):
        announced = json.loads(_address_file().read_bytes())
        try:
            with _lock().acquire(timeout=0):
                return None
        except Timeout:
            return Address(announced["port"], announced["token"])
    return None


def owner_token() -> str:
    """The same from one start to the next, so an open page stays signed in. Delete its file to get a new one."""
    path = state_folder() / "token"
    if not path.exists() or len(path.read_bytes().strip()) < 32:
        _write_private(path, secrets.token_hex(24))
    return path.read_text("ascii").strip()


def _write_private(path: Path, text: str) -> None:
    temporary = path.with_suffix(".tmp")
    temporary.unlink(missing_ok=True)
    with open(temporary, "x", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    temporary.replace(path)


def _lock() -> FileLock:
    return FileLock(state_folder() / "daemon.lock")


def _address_file() -> Path:
    return state_folder() / "daemon.json"
