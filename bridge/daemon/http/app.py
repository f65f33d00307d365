"""The HTTP application. Every error is JSON."""

import logging
import pkgutil
import sqlite3
from importlib import import_module

from flask import Flask, Response, jsonify, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from bridge.daemon.http import guard, routes
from bridge.daemon.jobs import Cancelled
from bridge.daemon.service import Daemon
from bridge.errors import CullbridgeError
from bridge.store.errors import describe

log = logging.getLogger(__name__)

MAX_BODY = 16 << 20  # a route that takes files raises `request.max_content_length` for itself


def create_app(daemon: Daemon, beyond_loopback: bool = False) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY, BEYOND_LOOPBACK=beyond_loopback)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["daemon"] = daemon
    app.before_request(guard.check_request)
    app.before_request(lambda: _note_open_shoot(daemon))
    app.after_request(guard.harden)
    app.register_error_handler(Exception, lambda error: _refusal(daemon, error))
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        app.register_blueprint(import_module(module.name).blueprint)
    return app


def _note_open_shoot(daemon: Daemon) -> None:
    if shoot := (request.view_args or {}).get("shoot"):
        daemon.open_shoots.add(shoot)


def _refusal(daemon: Daemon, error: Exception) -> tuple[Response, int]:
    if isinstance(error, HTTPException):
        status, text = error.code or 500, error.description
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        status, text = 400, f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}"
    elif isinstance(error, CullbridgeError):
        status, text = 400, str(error)
    elif isinstance(error, Cancelled):
        status, text = 503, "The daemon is stopping."
    elif daemon.store.recover(error):
        status, text = 503, "The database was damaged and has been rebuilt. If photos are missing, cull them again."
    elif isinstance(error, OSError | sqlite3.Error):
        log.warning("a request failed", exc_info=error)
        status, text = 503, describe(error)
    else:
        log.error("a request failed", exc_info=error)
        status, text = 500, "A fault in Cullbridge; the daemon's log has details."
    return jsonify(error=text), status
