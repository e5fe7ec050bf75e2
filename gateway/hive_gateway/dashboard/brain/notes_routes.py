import base64

from fastapi import Response
from starlette.datastructures import UploadFile

from hive_core.errors import HiveError, Invalid, TooLarge
from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, changed, go_to, page_router
from hive_gateway.dashboard.rendering import render

nav = Nav("Notes", "/brain/notes", 10, under="/brain")
router = page_router(nav.path)

_LARGEST_UPLOAD = 500 * 2**20
_PAGE_CHARACTERS = 50_000


@router.get("")
async def browse(page: Page) -> Response:
    query = page.query("query")
    return await page.show(
        "brain/browse.html",
        query=query.get("query", ""),
        status=page.read("brain.status"),
        notes=page.read("brain.search", limit=25, **query)
        if query
        else page.read("brain.list", limit=25, **page.query("before")),
    )


@router.post("/feed")
async def feed(page: Page) -> Response:
    if int(page.request.headers.get("content-length", 0)) > _LARGEST_UPLOAD:
        raise TooLarge(f"Choose at most {_LARGEST_UPLOAD // 2**20} MiB of files at a time.")
    largest = page.gateway.registry.find("brain.feed")[0].max_bytes * 3 // 4
    imported, failures = [], []
    async with page.request.form() as form:
        files = [file for file in form.getlist("files") if isinstance(file, UploadFile) and file.filename]
        if not files:
            raise Invalid("Choose at least one file.")
        for file in files:  # One to a call, so that memory holds one at a time.
            name = (file.filename or "").replace("%22", '"')  # As browsers send a quote.
            try:
                if (file.size or 0) > largest:
                    raise TooLarge("It is too large. Split it.")
                encoded = base64.b64encode(await file.read()).decode()
                fed = await page.call("brain.feed", files=[{"name": name, "dataBase64": encoded}])
            except HiveError as error:
                fed = {"imported": [], "failures": [{"name": name, "reason": error.detail}]}
            imported += fed["imported"]
            failures += fed["failures"]
    return changed(render("brain/fed.html", imported=imported, failures=failures))


@router.get("/{id}")
async def read(page: Page, id: str) -> Response:
    note = page.read("brain.read", id=id, length=_PAGE_CHARACTERS, **page.query("offset"))
    return await page.show("brain/note.html", note=note)


@router.post("/{id}/delete")
async def delete(page: Page, id: str) -> Response:
    await page.call("brain.delete", id=id)
    return go_to(nav.path)
