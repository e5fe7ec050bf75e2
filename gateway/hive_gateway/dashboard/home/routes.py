from fastapi import Response

from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, page_router

nav = Nav("Home", "/", 10, "home")
router = page_router()


@router.get("/")
async def home(page: Page) -> Response:
    return await page.show(
        "home/home.html",
        models=page.read("models.list"),
        agents=page.read("agents.list"),
        brain=page.read("brain.status"),
        apps=page.read("apps.list"),
        pending=page.read("approvals.list", status="pending", limit=3),
        unknown=page.read("approvals.list", status="outcome-unknown", limit=3),
        running=page.read("runs.list", unfinished=True, limit=6),
        health=page.read("system.status"),
        in_container=page.gateway.config.in_container,
    )
