from fastapi import Response

from hive_gateway.dashboard.brain.note_form import note_fields
from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, notice, page_router

nav = Nav("Review", "/brain/review", 20, under="/brain")
router = page_router(nav.path)


@router.get("")
async def queue(page: Page) -> Response:
    return await page.show("brain/review.html", proposals=page.read("review.list"))


@router.post("/{id}/decide")
async def decide(page: Page, id: str) -> Response:
    accepts = (await page.form()).get("decision") == "accept"
    await page.call("review.accept" if accepts else "review.reject", id=id)
    return notice("Shared.") if accepts else notice("Rejected.", "plain")


@router.post("/{id}/edit")
async def accept_edited(page: Page, id: str) -> Response:
    await page.call("review.accept", **note_fields(await page.form()) | {"id": id})
    return notice("Shared, with your changes.")
