"""The vendors' own wire formats, so that any SDK can use a model through the guard with a token of ours."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.responses import StreamingResponse

from hive_gateway.fronts.context import gateway_of, principal_of
from hive_gateway.fronts.replies import read_json
from hive_gateway.fronts.rest import require_access

ACTION = "models.call"

router = APIRouter(prefix="/api/models/{id}/v1", tags=["models"])


@router.post("/chat/completions")
async def chat_completions(request: Request, id: str) -> Response:
    """OpenAI's Chat Completions, passed through to the model `id`."""
    return await _pass_through(request, id, "openai")


@router.post("/messages")
async def messages(request: Request, id: str) -> Response:
    """Anthropic's Messages, passed through to the model `id`."""
    return await _pass_through(request, id, "anthropic")


async def _pass_through(request: Request, model_id: str, api: str) -> Response:
    gateway = gateway_of(request)
    await require_access(request, ACTION)
    arguments = {"id": model_id, "api": api, "body": await read_json(request, gateway.registry.find(ACTION)[0])}
    if beta := request.headers.get("anthropic-beta"):
        arguments["beta"] = beta
    chunks: asyncio.Queue[Any] = asyncio.Queue()

    async def call() -> None:
        record = await gateway.guard.call(
            principal_of(request), ACTION, arguments, via="rest", on_chunk=chunks.put_nowait
        )
        record.unwrap()

    async def hang_up() -> None:
        await request.receive()  # With the body read, the next message is the disconnect.
        calling.cancel()

    def end_of_chunks(task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            task.exception()  # The ledger has it, so asyncio need not log it if the caller has left.
        chunks.put_nowait(None)

    calling = asyncio.create_task(call())
    calling.add_done_callback(end_of_chunks)
    watching = asyncio.create_task(hang_up())
    try:
        head = await chunks.get()
    finally:
        watching.cancel()
    if head is None:
        if calling.cancelled():
            return Response(status_code=408)
        await calling  # It failed before the model answered, and this raises why.

    async def body() -> AsyncIterator[str]:
        try:
            while (chunk := await chunks.get()) is not None:
                yield chunk
            if head["status"] == 200:
                await calling  # If the model broke off, so does this reply: half an answer must not look whole.
        finally:
            calling.cancel()

    return StreamingResponse(body(), head["status"], head["headers"])
