"""Listening on a port."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from unbraid.core.errors import UnbraidError

_GRACE_SECONDS = 5


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Take a port, or with 0 any free one. Clients that come before `run` wait for it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UnbraidError(
            f"{host}:{port}: cannot listen there ({error.strerror}). Give another --port or --host."
        ) from error
    with listener:
        # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


def address_of(listener: socket.socket) -> str:
    """Return the URL of the front page."""
    host, port, *_ = listener.getsockname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM. The requests under way are finished first."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
