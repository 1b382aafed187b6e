"""Putting the routes, the pages and the guard together, and wording their errors."""

import asyncio
import mimetypes
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, HTMLResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from unbraid.archive.search import ArchiveSearch
from unbraid.archive.store import Archive, ConflictError, NotFoundError
from unbraid.core.errors import OutputError, UnbraidError, warn
from unbraid.service import routes, search
from unbraid.service.guard import Access, Guard
from unbraid.service.replies import SafeJson, schemas
from unbraid.service.report import report_page

_PAGE = Path(__file__).parent / "page"
_PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
_STATUS_CODES = {NotFoundError: 404, ConflictError: 409, OutputError: 503}
_LISTED_FAULTS = 5
_REPORT_PERIOD = "30d"

# The product reports to nobody, whatever the environment has set up.
_NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)


def make_app(archive: Archive, access: Access) -> ASGIApp:
    """Return the whole server as an ASGI application."""
    app = FastAPIOffline(
        title="unbraid",
        summary="Links live chat into topics, and lists who is waiting for an answer.",
        version=version("unbraid"),
        redoc_url=None,
        redirect_slashes=False,
        dependencies=[Depends(_refuse_unknown_parameters)],
        telemetry=_NO_TELEMETRY,
        exception_handlers={RequestValidationError: _invalid, UnbraidError: _refused},
    )
    app.state.archive, app.state.search = archive, ArchiveSearch(archive.path)
    app.state.indexing = threading.Lock()
    app.include_router(routes.router)
    app.include_router(search.router)
    # The Windows registry may call scripts plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def waiting_list() -> Response:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    # A report holds its period in memory, so only one is made at a time.
    reporting = asyncio.Lock()

    @app.get(
        "/report",
        response_class=HTMLResponse,
        tags=["Questions"],
        dependencies=[Depends(search.catch_up)],
    )
    async def report(since: str = _REPORT_PERIOD, channel: str = "") -> Response:
        """Show the page of `unbraid report`, with people's marks applied."""
        async with reporting:
            page = await run_in_threadpool(report_page, archive, since or _REPORT_PERIOD, channel)
        return HTMLResponse(page)

    @app.get("/healthz", tags=["Server"])
    async def health() -> dict[str, str]:
        """Answer while the server runs. This is the only route that needs no token."""
        return {"status": "ok"}

    _complete_schema(app, has_token=bool(access.token))
    return Guard(_routing_on_raw_paths(app), access)


async def _refuse_unknown_parameters(request: Request) -> None:
    """Refuse a mistyped filter, which would otherwise give a list that looks filtered."""
    route = request.scope["route"]
    if not route.include_in_schema:
        return
    known = [field.alias for field in route.dependant.query_params]
    if unknown := [name for name in request.query_params if name not in known]:
        offer = f"It takes {', '.join(known)}." if known else "It takes none."
        raise UnbraidError(f"query.{unknown[0][:50]}: this route has no such parameter. {offer}")


def _complete_schema(app: FastAPI, *, has_token: bool) -> None:
    schema = app.openapi()
    schema["components"]["schemas"].update(schemas())
    if not has_token:
        return
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    schema["paths"]["/healthz"]["get"]["security"] = []


def _routing_on_raw_paths(app: ASGIApp) -> ASGIApp:
    """Keep `%2F` in a channel's name from being taken for a slash. The routes decode it."""

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope = {**scope, "path": scope["raw_path"].decode(errors="replace")}
        await app(scope, receive, send)

    return routed


async def _refused(request: Request, error: UnbraidError) -> Response:
    if isinstance(error, OutputError):
        warn(str(error))
    return SafeJson({"detail": str(error)}, _STATUS_CODES.get(type(error), 422))


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Name each bad field, without repeating its value, which may be huge."""
    faults = error.errors()
    listed = [_fault(each) for each in faults[:_LISTED_FAULTS]]
    if len(faults) > len(listed):
        listed.append(f"There are {len(faults) - len(listed):,} more faults.")
    return SafeJson({"detail": " ".join(listed)}, 422)


def _fault(fault: dict[str, Any]) -> str:
    place, *steps = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"body: not valid JSON at character {steps[0]} ({fault['ctx']['error']})."
    where = place + "".join(f"[{step}]" if type(step) is int else f".{step}" for step in steps)
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}."
