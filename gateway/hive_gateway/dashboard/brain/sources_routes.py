from fastapi import Response

from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, changed, go_to, page_router
from hive_gateway.dashboard.rendering import render

nav = Nav("Sources", "/brain/sources", 30, under="/brain")
router = page_router(nav.path)


@router.get("")
async def sources(page: Page) -> Response:
    return await page.show(
        "brain/sources.html", sources=page.read("sources.list"), undone=page.read("sources.list", undone=True)
    )


@router.post("/url")
async def feed_url(page: Page) -> Response:
    fed = await page.call("brain.feedUrl", url=(await page.form()).get("address", ""))
    reply = render("brain/fed.html", **fed)
    return changed(reply) if fed["imported"] else reply


@router.get("/{id}")
async def source(page: Page, id: str) -> Response:
    return await page.show("brain/source.html", changes=page.read("sources.changes", id=id))


@router.post("/{id}")
async def save_settings(page: Page, id: str) -> Response:
    await page.call("sources.update", **await page.form() | {"id": id})
    return go_to(f"{nav.path}/{id}")


@router.get("/{id}/undo")
async def preview_undo(page: Page, id: str) -> Response:
    return await page.show("brain/source_undo.html", id=id, undo=page.read("sources.previewUndo", id=id))
