"""Calls of `GET /changes` that wait for a change. They wait here, and hold none of the server's few threads."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl

from waitress.channel import HTTPChannel
from werkzeug.datastructures import Authorization

from bridge.daemon.http.context import API
from bridge.daemon.http.guard import OWNER, scope_of
from bridge.daemon.service import Daemon

CONNECTIONS = 500  # Windows can watch 512 sockets at once
MOST_WAITING = 400  # beyond it, the oldest is answered early
LONGEST_WAIT = 60
SECONDS_A_LOOK = 0.04  # another process may make a change, so there is no event to wait on


class _WaitingCall(NamedTuple):
    channel: HTTPChannel
    cursor: int
    deadline: float


class WaitingRoom:
    """It stands between the connections and `serve`, which hands a request to a thread."""

    def __init__(self, daemon: Daemon, serve: Callable[[HTTPChannel], None]) -> None:
        self._daemon, self._serve = daemon, serve
        self._calls: list[_WaitingCall] = []
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="waiting", daemon=True)
        self._thread.start()

    def admit(self, channel: HTTPChannel) -> None:
        call = self._as_call(channel)
        with self._changed:
            if call and not self._closed:
                self._calls.append(call)
                self._changed.notify()
                return
        self._serve(channel)

    def close(self) -> None:
        """Answer them all."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _as_call(self, channel: HTTPChannel) -> _WaitingCall | None:
        """None for any other request, and for one that its route will refuse."""
        request = channel.requests[0]
        if request.error or request.path != f"{API}/changes":
            return None
        query = dict(parse_qsl(request.query))
        bearer = Authorization.from_header(request.headers.get("AUTHORIZATION"))
        try:
            cursor, seconds = int(query["cursor"]), float(query["wait"])
        except (KeyError, ValueError):
            return None
        is_owner = scope_of(self._daemon, (bearer.token if bearer else query.get("token")) or "") == OWNER
        waits = is_owner and 0 < seconds <= LONGEST_WAIT
        return _WaitingCall(channel, cursor, time.monotonic() + seconds) if waits else None

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._calls or self._closed)
                closed, calls, self._calls = self._closed, self._calls, []
            latest, now, staying = None if closed else self._latest(), time.monotonic(), []
            for place, call in enumerate(calls, -len(calls)):
                if call.cursor == latest and now < call.deadline and call.channel.connected and place >= -MOST_WAITING:
                    staying.append(call)
                else:
                    self._serve(call.channel)
            if closed:
                return
            with self._changed:
                self._calls[:0] = staying
            if staying:
                time.sleep(SECONDS_A_LOOK)

    def _latest(self) -> int | None:
        try:
            return self._daemon.store.photos.cursor()
        except Exception:  # the route will meet it too, and say what it is
            return None
