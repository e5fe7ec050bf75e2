"""A tab of Settings that shows what some actions read. Its forms post to `/do/<action>`."""

from fastapi import APIRouter, Response

from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, page_router


def plain_tab(title: str, name: str, order: int, **actions: str) -> tuple[Nav, APIRouter]:
    nav = Nav(title, f"/settings/{name}", order, under="/settings")
    router = page_router(nav.path)

    @router.get("")
    async def show(page: Page) -> Response:
        reads = {key: page.read(action) for key, action in actions.items()}
        return await page.show(f"settings/{name}.html", in_container=page.gateway.config.in_container, **reads)

    return nav, router
