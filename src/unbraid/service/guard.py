"""What a request has to pass before it reaches a route: host, origin, token and size."""

import base64
import hmac
import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbraid.core.errors import UnbraidError

LARGEST_BODY = 4_000_000
"""Bytes in the body of one request."""

_TOO_LARGE = f"The body is larger than the limit of {LARGEST_BODY:,} bytes. Send smaller batches."

_SIGN_IN_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Sign in · unbraid</title>
<body style="font: 1rem/1.5 system-ui; max-width: 34rem; margin: 4rem auto; padding: 1rem">
<h1>Sign in to see who is waiting</h1>
<p>When your browser asks, enter <b>any user name</b>, and the server's
<b>token as the password</b>.
<p>Whoever runs the server has the token. It is the value of <code>UNBRAID_TOKEN</code>.
<p><a href="">Try again</a>
"""

_RESPONSE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Access:
    """Who may use a server. Settings that would open it to a network without a token raise.

    Attributes:
        host: The address that the server binds to.
        names: Further host names by which clients reach it.
    """

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        public = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        if public and not self.token:
            raise UnbraidError(
                f"{public[0] or 'An empty host'}: other machines could reach the chat there, so "
                "it needs a token. Set UNBRAID_TOKEN to a long random string."
            )
        if self.token and not all("!" <= letter <= "~" for letter in self.token):
            raise UnbraidError(
                "The token has to fit in an HTTP header. Use only ASCII letters, digits and "
                "punctuation, without spaces."
            )

    def knows_host(self, header: str) -> bool:
        """Say whether a Host header names this server."""
        name = _host_name(header)
        if _is_loopback(name) or name in {_host_name(each) for each in (self.host, *self.names)}:
            return bool(name)
        # A hostile page can point its own name at this server, but it cannot do so with an address.
        return not _is_loopback(self.host) and _address(name) is not None

    def accepts(self, authorization: str) -> bool:
        """Say whether an Authorization header holds the token, if one is needed."""
        if not self.token:
            return True
        scheme, _, value = authorization.partition(" ")
        given = value.strip().encode()
        if scheme.lower() == "basic":
            try:
                given = base64.b64decode(given).partition(b":")[2]
            except ValueError:
                return False
        elif scheme.lower() != "bearer":
            return False
        return hmac.compare_digest(given, self.token.encode())


class Guard:
    """ASGI middleware that refuses a request before any of its body is read, where it can."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            # A body that comes in chunks does not state its length.
            size += len(message.get("body", b""))
            if size > LARGEST_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._refusal(scope) or self._app
        return await app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._access.knows_host(headers.get("host", "")):
            return _refuse(400, "Host: not a name of this server. Start it with --allow-host NAME.")
        if _is_from_another_origin(scope["method"], headers):
            return _refuse(403, "Origin: a web page on another origin may not use this server.")
        is_health_check = scope["path"] == "/healthz"
        if not (is_health_check or self._access.accepts(headers.get("authorization", ""))):
            refusal = (
                HTMLResponse(_SIGN_IN_PAGE, 401)
                if "text/html" in headers.get("accept", "")
                else _refuse(401, "Authorization: send the server's token, as `Bearer TOKEN`.")
            )
            # This has a browser ask for the token, as the password of any user name.
            refusal.headers["WWW-Authenticate"] = 'Basic realm="unbraid"'
            return refusal
        length = int(headers.get("content-length", 0))
        if length > LARGEST_BODY:
            return _refuse(413, _TOO_LARGE)
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        has_body = length or "transfer-encoding" in headers
        if has_body and media_type != "application/json":
            return _refuse(415, "Content-Type: send the body as application/json.")
        return None


def _refuse(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)


def _is_from_another_origin(method: str, headers: Headers) -> bool:
    if "origin" in headers:
        return headers["origin"].partition("://")[2].lower() != headers["host"].lower()
    # A browser sends no Origin for a script or an image. Following a link to here is harmless.
    follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link


def _host_name(host: str) -> str:
    """Return a host without its port, or nothing if it is malformed."""
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"
