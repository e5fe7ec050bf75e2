from fastapi import Response

from hive_gateway.dashboard.brain.graph_layout import Neighbourhood
from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, page_router

nav = Nav("Graph", "/brain/graph", 40, under="/brain")
router = page_router(nav.path)


@router.get("")
async def browse(page: Page) -> Response:
    query = page.query("text")
    return await page.show(
        "brain/graph.html",
        text=query.get("text", ""),
        matches=page.read("knowledge.query", depth=0, limit=25, **query),
        dangling=page.read("brain.danglingLinks", limit=25, **page.query("after")),
    )


@router.get("/{id}")
async def neighbourhood(page: Page, id: str) -> Response:
    graph = await page.read("knowledge.query", id=id)
    around = Neighbourhood.of(graph.value) if graph.value else None
    return await page.show("brain/graph_node.html", graph=graph, around=around)
