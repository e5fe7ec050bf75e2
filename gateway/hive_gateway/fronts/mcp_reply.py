"""The reply to one `tools/call`: plain JSON if the call is quick, and otherwise a stream that is kept alive."""

import asyncio
import itertools
import logging
from typing import Any

import mcp_types as types
import orjson
from mcp.shared.jsonrpc_dispatcher import progress_token_from_params
from pydantic_core import to_json
from starlette.requests import Request
from starlette.types import Receive, Send

from hive_gateway.calls.record import CallRecord
from hive_gateway.fronts.mcp_tools import call_tool

log = logging.getLogger("hive.gateway")

_SILENT_SECONDS = 2  # Well within the 5 s after which httpx, unless told otherwise, gives up on a read.
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]


class Reply:
    def __init__(self, request: Request, call: types.JSONRPCRequest, result_fields: dict[str, Any]) -> None:
        """Starts the call. `result_fields` are what the client's protocol revision adds to every result."""
        loop = asyncio.get_running_loop()
        self._params, self._held = call.params or {}, loop.create_future()
        self._record: CallRecord | None = None
        self._answer = loop.create_task(self._make_answer(request, call.id, result_fields))

    def cancel(self) -> None:
        """Stops waiting. A card stays with the owner, for a retry to join."""
        self._answer.cancel()

    async def send(self, receive: Receive, send: Send) -> None:
        try:
            await _first_of(self._answer, self._held)
            if self._answer.done() and not self._answer.cancelled():
                body = self._answer.result()
                headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
                await send({"type": "http.response.start", "status": 200, "headers": headers})
                await send({"type": "http.response.body", "body": body})
            else:
                await self._stream(receive, send)
        finally:
            self.cancel()

    async def _make_answer(self, request: Request, id: types.RequestId, result_fields: dict[str, Any]) -> bytes:
        envelope = {"jsonrpc": "2.0", "id": orjson.Fragment(to_json(id))}  # An id may be too long a number for orjson.
        try:
            result = await call_tool(request, self._params, self._on_held)
            return orjson.dumps(envelope | {"result": result | result_fields})
        except Exception:
            log.exception("A tool call failed")
            message = "The gateway met an internal error. The server's log has the details."
            return orjson.dumps(envelope | {"error": {"code": types.INTERNAL_ERROR, "message": message}})

    def _on_held(self, record: CallRecord) -> None:
        self._record = record
        self._held.set_result(None)

    async def _stream(self, receive: Receive, send: Send) -> None:
        hung_up = asyncio.ensure_future(receive())  # With the body read, the next message is the disconnect.
        try:
            await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
            beats = itertools.count(1)
            while not (self._answer.done() or hung_up.done()):
                await send({"type": "http.response.body", "body": self._sign_of_life(next(beats)), "more_body": True})
                await _first_of(self._answer, hung_up)
            is_answered = self._answer.done() and not self._answer.cancelled()
            await send({"type": "http.response.body", "body": _event(self._answer.result()) if is_answered else b""})
        finally:
            hung_up.cancel()

    def _sign_of_life(self, beat: int) -> bytes:
        """A comment keeps proxies from closing the stream. Progress also lets a client extend its own time limit."""
        token = progress_token_from_params(self._params)
        if token is None:
            return b": waiting\r\n\r\n"
        is_asking = self._record is not None and self._record.status == "waiting"
        message = "Waiting for the owner's approval." if is_asking else "Working."
        params = {"progressToken": token, "progress": beat, "message": message}
        return _event(to_json({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}))


async def _first_of(*futures: asyncio.Future[Any]) -> None:
    await asyncio.wait(futures, timeout=_SILENT_SECONDS, return_when=asyncio.FIRST_COMPLETED)


def _event(message: bytes) -> bytes:
    return b"event: message\r\ndata: %s\r\n\r\n" % message
