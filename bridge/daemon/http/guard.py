"""Who may ask what. A route is for the owner alone, on this computer, unless it says otherwise."""

import hmac
import ipaddress
from collections.abc import Callable
from typing import TypeVar

from flask import Response, abort, current_app, g, request

from bridge.capture.tokens import SLIDESHOW, UPLOAD, scoped_token
from bridge.daemon.http.context import daemon
from bridge.daemon.service import Daemon

View = TypeVar("View", bound=Callable)

PUBLIC = "public"  # no token: for files that are the same for every user, such as the page's scripts
OWNER = "owner"

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def allow(*scopes: str) -> Callable[[View], View]:
    """Open a route to tokens of these scopes too, from wherever the daemon listens."""

    def mark(view: View) -> View:
        view.scopes = scopes  # type: ignore[attr-defined]
        return view

    return mark


def check_request() -> None:
    """Sets `g.scope`."""
    port = daemon().address.port
    local = ipaddress.ip_address(request.remote_addr or "").is_loopback
    host = request.headers.get("Host", "").lower()
    # A web page can point a name of its own at 127.0.0.1, but it cannot send our Host.
    at_home = local and host in (f"127.0.0.1:{port}", f"localhost:{port}")
    scopes = getattr(current_app.view_functions.get(request.endpoint or ""), "scopes", ())
    if not at_home and not (scopes and current_app.config["BEYOND_LOOPBACK"]):
        abort(403, "This can only be asked from the daemon's own computer, at 127.0.0.1 or localhost.")
    if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
        abort(403, "Requests from other web pages are refused.")
    g.scope = PUBLIC if PUBLIC in scopes else _scope()
    if g.scope not in scopes and not (g.scope == OWNER and at_home):
        abort(403, "This token does not allow that here.")


def harden(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def scope_of(service: Daemon, token: str) -> str | None:
    owners, given = service.address.token, token.encode(errors="replace")
    known = {OWNER: owners} | {scope: scoped_token(owners, scope) for scope in (UPLOAD, SLIDESHOW)}
    return next((scope for scope, one in known.items() if hmac.compare_digest(given, one.encode())), None)


def _scope() -> str:
    header = request.authorization
    # An <img> cannot send a header, and a cookie would go to every other server on this computer.
    token = header.token if header else request.args.get("token") if request.method == "GET" else None
    advice = "This needs a token. Open the link that `cullbridge serve` prints."
    return scope_of(daemon(), token or "") or abort(401, advice)
