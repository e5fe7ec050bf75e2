"""The Notes tab: searching, writing and feeding."""

import base64
from typing import Any
from urllib.parse import urlencode

from fastapi import Response
from starlette.datastructures import UploadFile
from starlette.responses import JSONResponse

from hive_core.errors import HiveError, Invalid, TooLarge
from hive_gateway.dashboard.brain.note_form import note_fields, split_tags
from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, go_to, page_router

nav = Nav("Notes", "/brain/notes", 10, under="/brain")
router = page_router(nav.path)

_FILTERS = ("tags", "type", "source", "trust", "after", "before", "includeSuperseded")


@router.get("")
async def browse(page: Page) -> Response:
    query = page.query("query").get("query", "")
    filters = page.query(*_FILTERS) if query else {}
    tags = {"tags": split_tags(filters["tags"])} if "tags" in filters else {}
    return await page.show(
        "brain/browse.html",
        query=query,
        filters=filters,
        status=page.read("brain.status"),
        sources=page.read("sources.list"),
        notes=page.read("brain.search", limit=25, query=query, **filters | tags)
        if query
        else page.read("brain.list", limit=25, **page.query("before")),
    )


@router.post("")
async def save(page: Page) -> Response:
    saved = await page.call("brain.save", **note_fields(await page.form()))
    news = urlencode({"duplicate": 1} if saved["duplicate"] else {"similar": saved["similar"]}, doseq=True)
    return go_to(f"{nav.path}/{saved['id']}?{news}".removesuffix("?"))


@router.post("/feed")
async def feed(page: Page) -> Response:
    """Takes one file from feed.js, and answers as `brain.feed` does, or with a `detail`."""
    try:
        return JSONResponse(await _feed(page))
    except HiveError as error:
        return JSONResponse({"detail": error.detail})


async def _feed(page: Page) -> Any:
    largest = page.gateway.registry.find("brain.feed")[0].max_bytes * 3 // 4
    if int(page.request.headers.get("content-length", 0)) > largest:
        raise TooLarge("It is too large. Split it.")
    async with page.request.form(max_files=1) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise Invalid("Choose a file.")
        name = (file.filename or "").replace("%22", '"')  # As browsers send a quote.
        encoded = base64.b64encode(await file.read()).decode()
    return await page.call("brain.feed", files=[{"name": name, "dataBase64": encoded}])
