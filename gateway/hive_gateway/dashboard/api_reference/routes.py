from fastapi import Request, Response

from hive_gateway.dashboard.api_reference.outline import outline
from hive_gateway.dashboard.page import page_router
from hive_gateway.dashboard.rendering import render
from hive_gateway.fronts.context import gateway_of
from hive_gateway.fronts.openapi import openapi_document

router = page_router()


@router.get("/docs")
async def reference(request: Request) -> Response:
    document = openapi_document(request.app, gateway_of(request).registry)
    return render("api_reference/reference.html", version=document["info"]["version"], groups=outline(document))
