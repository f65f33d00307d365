"""Start and stop the whole daemon: its lock, log, port and threads."""

import logging
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

import psutil
import waitress
from waitress import wasyncore

from bridge.capture.bursts import MAX_BYTES
from bridge.daemon.http.app import create_app
from bridge.daemon.http.bodies import guarded_channel
from bridge.daemon.http.guard import scope_of
from bridge.daemon.http.waiting import CONNECTIONS, WaitingRoom
from bridge.daemon.instance import Address, announce, owner_token, sole_instance
from bridge.daemon.service import Daemon
from bridge.editors import mailbox
from bridge.errors import CullbridgeError
from bridge.folders import state_folder
from bridge.library import open_session
from bridge.settings import Settings

log = logging.getLogger(__name__)

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


@contextmanager
def serving(
    settings: Settings, folders: Iterable[Path] = (), port: int | None = None, listen: str | None = None
) -> Iterator[Daemon]:
    """The whole daemon runs within this block. Ctrl-C and SIGTERM end its `wait`."""
    with ExitStack() as stack:
        stack.enter_context(sole_instance())
        sockets = _listening(settings, port, listen)
        session = stack.enter_context(open_session(settings))
        _keep_log()
        _lower_priority()
        _allow_open_files()
        sys.setswitchinterval(0.001)  # a request should not wait 5 ms at every turn for a busy job
        daemon = Daemon(session, Address(sockets[0].getsockname()[1], owner_token()))
        stack.callback(log.info, "stopped")
        stack.callback(daemon.close)
        daemon.start(folders)
        # From a thread, since a handler may interrupt the very code that holds the event's lock.
        stack.enter_context(_on_signals(lambda: threading.Thread(target=daemon.stopping.set).start()))
        stack.enter_context(_answering(daemon, sockets, beyond_loopback=listen is not None))
        stack.enter_context(mailbox.answering(daemon.address.port))
        stack.callback(daemon.stopping.set)
        announce(daemon.address)
        log.info("listening on port %d", daemon.address.port)
        yield daemon


@contextmanager
def _on_signals(action: Callable[[], None]) -> Iterator[None]:
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    with ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: action()))
        yield


@contextmanager
def _answering(daemon: Daemon, sockets: list[socket.socket], beyond_loopback: bool) -> Iterator[None]:
    app = create_app(daemon, beyond_loopback)
    channels: dict[int, Any] = {}
    server = waitress.create_server(
        app,
        channels,
        sockets=sockets,
        threads=16,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        channel_request_lookahead=1,  # so that a caller who hangs up is noticed
        max_request_body_size=MAX_BYTES + 1,
        ident="Cullbridge",
    )
    waiting = WaitingRoom(daemon, server.task_dispatcher.add_task)
    for each in sockets:
        listener = channels[each.fileno()]
        listener.add_task = waiting.admit
        listener.channel_class = guarded_channel(lambda token: scope_of(daemon, token) is not None)
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        waiting.close()
        server.task_dispatcher.shutdown()
        listener.trigger.pull_trigger(lambda: wasyncore.close_all(channels))  # only its own thread may close them
        thread.join(5)


def _listening(settings: Settings, port: int | None, listen: str | None) -> list[socket.socket]:
    """Loopback is always among them, for the plugins."""
    hosts = [EVERYWHERE] if listen == EVERYWHERE else list(dict.fromkeys([LOOPBACK, listen or LOOPBACK]))
    wanted = settings.daemon.port if port is None else port
    try:
        first = socket.create_server((hosts[0], wanted))
        return [first, *(socket.create_server((host, first.getsockname()[1])) for host in hosts[1:])]
    except OSError as error:
        # When nobody chose the port, any will do: the plugins read its number from a file.
        if port is None and "port" not in settings.daemon.model_fields_set:
            return _listening(settings, 0, listen)
        raise CullbridgeError(f"cannot listen on {hosts[-1]}, port {wanted}: {error.strerror}") from error


def _keep_log() -> None:
    handler = RotatingFileHandler(
        state_folder() / "daemon.log", maxBytes=1 << 20, backupCount=3, encoding="utf-8", errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("bridge").setLevel(logging.INFO)


def _lower_priority() -> None:
    """Threads and workers started after this inherit it."""
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))


def _allow_open_files() -> None:
    """macOS starts a program with room for 256, and each connection is one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < 2 * CONNECTIONS:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (2 * CONNECTIONS, hard))
