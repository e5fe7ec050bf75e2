"""The event stream. It carries only topics; a page that shows one of them then looks again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import orjson
from fastapi import Response
from starlette.responses import StreamingResponse

from hive_core.service.runtime import ANYTHING
from hive_gateway.dashboard.page import Page, page_router
from hive_gateway.fronts.context import session_of
from hive_gateway.gateway import Gateway

_GATHER_SECONDS = 0.3
_QUIET_SECONDS = 25  # Proxies drop a stream that says nothing for longer.
_MOST_TOPICS = 200

router = page_router("/live")


@router.get("/events")
async def events(page: Page) -> Response:
    stream = _topics(page.gateway, session_of(page.request))
    headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
    return StreamingResponse(stream, headers=headers, media_type="text/event-stream")


@router.get("/frame")
async def frame(page: Page) -> Response:
    """The count and the app card alone, which even a tab in the background keeps fresh."""
    return await page.show("frame/page.html")


async def _topics(gateway: Gateway, session: str | None) -> AsyncIterator[bytes]:
    heard: set[str] = set()
    woken = asyncio.Event()

    def hear(topic: str) -> None:
        heard.add(topic if len(heard) < _MOST_TOPICS else ANYTHING)
        woken.set()

    with gateway.events.subscribed(hear):
        hear(ANYTHING)  # Whatever happened while there was no stream.
        while session is None or gateway.directory.identify(session, session=True):
            topics = sorted(heard)
            heard.clear()
            woken.clear()
            yield b"data: " + orjson.dumps(topics) + b"\n\n"
            await asyncio.sleep(_GATHER_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), _QUIET_SECONDS)
    yield b"event: signed-out\ndata: []\n\n"
