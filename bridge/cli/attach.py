"""A daemon for a verb that needs one: the one that is running, or else one that lasts as long as the verb."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bridge.capture.tokens import SLIDESHOW, UPLOAD, scoped_token
from bridge.cli.output import say
from bridge.daemon import instance
from bridge.daemon.instance import Address
from bridge.errors import CullbridgeError


@contextmanager
def attached(port: int | None, listen: str | None) -> Iterator[tuple[Address, Callable[[float], bool]]]:
    """Its address, and a function that waits some seconds and says whether Ctrl-C or a signal has asked to stop."""
    if address := instance.running():
        if listen or port not in (None, 0, address.port):
            raise CullbridgeError(
                f"the daemon is running already, on port {address.port}. "
                "Leave out --port and --listen, or end it first with `cullbridge serve --stop`"
            )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        yield address, threading.Event().wait
        return
    from bridge.daemon.server import serving
    from bridge.settings import load

    with serving(load(), (), port, listen) as daemon:
        yield daemon.address, daemon.stopping.wait


def say_guest_links(address: Address, listen: str | None) -> None:
    """What another computer may use."""
    host = socket.gethostname() if listen == "0.0.0.0" else listen or "127.0.0.1"
    url = f"http://{host}:{address.port}"
    say(f"Slideshow: {url}/slideshow#token={scoped_token(address.token, SLIDESHOW)}")
    say(f"Uploads:   {url} with the token {scoped_token(address.token, UPLOAD)}")
