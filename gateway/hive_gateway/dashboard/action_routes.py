"""For a form that is no more than one action: its fields are the arguments."""

from fastapi import Response

from hive_gateway.dashboard.page import Page, changed, page_router

router = page_router()


@router.post("/do/{action}")
async def do(page: Page, action: str) -> Response:
    await page.call(action, **await page.form())
    return changed(Response())
