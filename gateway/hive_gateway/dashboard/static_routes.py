"""Styles, scripts and the icon."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

_files = StaticFiles(directory=Path(__file__).parent / "static")

router = APIRouter(include_in_schema=False)


@router.get("/static/{path:path}")
async def static(request: Request) -> Response:
    return await _file(request, request.path_params["path"])


@router.get("/favicon.ico")
async def favicon(request: Request) -> Response:
    return await _file(request, "logo.svg")


async def _file(request: Request, path: str) -> Response:
    reply = await _files.get_response(path, request.scope)
    reply.headers["cache-control"] = "no-cache"  # Checked by its ETag, so an upgrade shows at once.
    return reply
