"""`http.request`."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

import httpx2

from hive_core.actions import Call, Facts, action
from hive_core.network.http import http_client
from hive_core.service.discovery import resource
from hive_core.service.runtime import Service
from hive_providers.web.exchange import Exchange
from hive_providers.web.request import Request, Response
from hive_providers.web.urls import destination_of, host_of, port_of


@dataclass(frozen=True)
class Web:
    client: httpx2.AsyncClient


@resource
async def web(service: Service) -> AsyncIterator[Web]:
    async with http_client(service.dialer, read_seconds=300) as client:
        yield Web(client)


async def _facts(call: Call, args: Request) -> Facts:
    url = httpx2.URL(args.url)
    call.service.dialer.precheck(host_of(url), port_of(url))
    destination = destination_of(url)
    return Facts(
        summary=f"Read a page from {destination}"
        if args.only_reads
        else f"Send a {args.method} request to {destination}",
        effect="read" if args.only_reads else "outward",
        destination=destination,
    )


@action("http.request", "outward", capability="web", reach="internet", prepare=_facts, max_bytes=16 * 2**20)
async def request(call: Call, args: Request) -> Response:
    """Makes an HTTP request. GET and HEAD read; any other method sends, and may wait for the owner's approval."""
    call.label(untrusted=True)
    return await Exchange(call.use(Web).client, args, may_leave_host=call.caller.is_owner).run()
