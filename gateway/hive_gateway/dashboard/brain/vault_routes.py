from fastapi import Response

from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, page_router

nav = Nav("Vault", "/brain/vault", 70, under="/brain")
router = page_router(nav.path)


@router.get("")
async def show(page: Page) -> Response:
    return await page.show("brain/vault.html", status=page.read("vault.status"))
