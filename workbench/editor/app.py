"""The editor's server. Only someone who has its secret address may read, and only its own pages may write."""

import secrets
import socket
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from flask import Flask, abort, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, NotFound, SecurityError
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from device.site.description import LARGEST_FILE_BYTES
from firmware_bridge.errors import InputError
from workbench.editor import floor_pages, pin_pages, site_pages
from workbench.editor.desk import Desk, desk

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
REFUSALS = {
    403: "changes are taken only from the editor's own pages",
    404: "this is not in the site; it may have been changed or removed since",
    413: f"that is over {LARGEST_FILE_BYTES // 10**6} MB; list only the named places",
}


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: Any, **__: Any) -> None:
        """The address is a secret."""


def editor_server(folder: Path, port: int = 0, with_drafts: bool = False) -> tuple[BaseWSGIServer, str]:
    """The server, listening and not yet serving, and the address to open."""
    mount, one_at_a_time = f"/{secrets.token_urlsafe(18)}", threading.Lock()
    mounted = DispatcherMiddleware(
        NotFound("Open the address that `handrail site edit` printed."), {mount: make_app(folder, with_drafts)}
    )

    def serve(environ: Any, start_response: Any) -> Iterable[bytes]:
        with one_at_a_time:
            return mounted(environ, start_response)

    # Threads, as a browser opens connections on which it sends nothing.
    with socket.create_server((HOST, port)) as listening:
        server = make_server(HOST, port, serve, threaded=True, request_handler=_Quiet, fd=listening.fileno())
    return server, f"http://{HOST}:{server.port}{mount}/"


def make_app(folder: Path, with_drafts: bool = False) -> Flask:
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=LARGEST_FILE_BYTES + 10_000)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals["desk"] = app.extensions["desk"] = Desk(folder, with_drafts)
    app.jinja_env.filters["sentence"] = lambda text: f"{text[:1].upper()}{text[1:]}."
    for module in (floor_pages, site_pages, pin_pages):
        app.register_blueprint(module.pages)
    app.before_request(_admit)
    app.after_request(_with_headers)
    for kind in (InputError, OSError, HTTPException):
        app.register_error_handler(kind, _refusal)
    return app


def _admit() -> None:
    if request.routing_exception:
        raise request.routing_exception
    if request.method == "POST" and request.origin != request.host_url.rstrip("/"):
        abort(403)
    if request.endpoint != "static":
        desk().refresh()


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _refusal(error: Exception) -> Any:
    if isinstance(error, SecurityError):  # another host's name, to which no page is shown
        return error
    status = (error.code or 400) if isinstance(error, HTTPException) else 400
    return render_template("refusal.html", error=REFUSALS.get(status, str(error))), status
