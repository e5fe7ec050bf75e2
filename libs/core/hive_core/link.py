"""The link between the gateway and a service: signed requests in both directions over one WebSocket.

A service dials the gateway and opens no port. Both ends hold the service's link key. Each frame carries a
MAC over its direction, its place in the stream and its body, under a key made from both ends' nonces, so
a frame cannot be forged, replayed or sent back to its sender.
"""

import asyncio
import hmac
import itertools
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Literal

import orjson

from hive_core.errors import HiveError, Unavailable
from hive_core.keys import derive

log = logging.getLogger("hive.link")

MAX_FRAME_BYTES = 256 * 2**20
NONCE_HEADER = "x-hive-link-nonce"
PROOF_HEADER = "x-hive-link-proof"
_MAC_BYTES = 32

Emit = Callable[[Any], Awaitable[None]]
RequestHandler = Callable[[str, Any, Emit], Awaitable[Any]]
NoticeHandler = Callable[[str, Any], None]


class LinkLost(Unavailable):
    """The link broke with a request under way, so the other end may or may not have acted."""


class BadSignature(Exception):
    pass


def dial_proof(key: str, nonce: str) -> str:
    """Lets the gateway turn a stranger away before it reads any frame."""
    return derive(key, f"dial:{nonce}")


class Link:
    def __init__(
        self,
        *,
        side: Literal["gateway", "service"],
        key: str,
        nonces: tuple[str, str],
        send: Callable[[bytes], Awaitable[None]],
        receive: Callable[[], Awaitable[bytes]],
    ) -> None:
        """`nonces` are the service's, then the gateway's. `receive` raises once the socket has closed."""
        other = "service" if side == "gateway" else "gateway"
        self._sending_key = derive(key, f"{side}:{nonces[0]}:{nonces[1]}").encode()
        self._receiving_key = derive(key, f"{other}:{nonces[0]}:{nonces[1]}").encode()
        self._send, self._receive = send, receive
        self._sent, self._received, self._ids = itertools.count(), itertools.count(), itertools.count()
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._asked: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None] | None]] = {}
        self._answering: dict[int, asyncio.Task[None]] = {}
        self.closed = False

    async def request(self, method: str, body: Any, on_chunk: Callable[[Any], None] | None = None) -> Any:
        if self.closed:
            raise _lost()
        number = next(self._ids)
        reply = asyncio.get_running_loop().create_future()
        self._asked[number] = reply, on_chunk
        try:
            self._write(("request", number, method, body))
            return await reply
        except asyncio.CancelledError:
            self._write(("cancel", number, "", None))
            raise
        finally:
            del self._asked[number]

    def notify(self, method: str, body: Any) -> None:
        """A hint that needs no answer. If the link is down it is dropped, and reconnecting makes up for it."""
        self._write(("notice", 0, method, body))

    async def serve(self, on_request: RequestHandler, on_notice: NoticeHandler) -> None:
        """Reads frames until the socket closes or one is not signed."""
        sending = asyncio.create_task(self._send_outbox())
        try:
            while True:
                kind, number, method, body = self._verified(await self._receive())
                if kind == "request":
                    answer = self._answer(number, method, body, on_request)
                    self._answering[number] = asyncio.create_task(answer)
                elif kind == "notice":
                    on_notice(method, body)
                elif kind == "cancel":
                    if task := self._answering.pop(number, None):
                        task.cancel()
                else:
                    self._deliver(kind, number, body)
                del body
        finally:
            self.closed = True
            sending.cancel()
            for task in self._answering.values():
                task.cancel()
            for reply, _ in self._asked.values():
                if not reply.done():
                    reply.set_exception(_lost())

    def _deliver(self, kind: str, number: int, body: Any) -> None:
        reply, on_chunk = self._asked.get(number, (None, None))
        if reply is None or reply.done():
            return
        if kind == "reply":
            reply.set_result(body)
        elif kind == "error":
            reply.set_exception(HiveError.from_problem(body))
        elif on_chunk:
            on_chunk(body)

    async def _answer(self, number: int, method: str, body: Any, on_request: RequestHandler) -> None:
        async def emit(chunk: Any) -> None:
            self._write(("chunk", number, "", chunk))

        try:
            self._write(("reply", number, "", await on_request(method, body, emit)))
        except HiveError as error:
            self._write(("error", number, "", error.problem()))
        except Exception:
            log.exception("Answering %s failed", method)
            self._write(("error", number, "", HiveError("An internal error is in the log.").problem()))
        finally:
            self._answering.pop(number, None)

    def _write(self, message: tuple[str, int, str, Any]) -> None:
        if not self.closed:
            self._outbox.put_nowait(orjson.dumps(message))

    async def _send_outbox(self) -> None:
        """The one sender, so that a caller who is cancelled cannot leave a gap in the frames' numbers."""
        try:
            while True:
                body = await self._outbox.get()
                await self._send(_mac(self._sending_key, next(self._sent), body) + body)
                del body  # It may be large, and the next may be long in coming.
        except Exception as error:  # The socket has closed, which `serve` is about to learn too.
            log.debug("A frame could not be sent: %r", error)

    def _verified(self, frame: bytes) -> Any:
        body = memoryview(frame)[_MAC_BYTES:]  # A frame may be a hundred megabytes.
        if not hmac.compare_digest(frame[:_MAC_BYTES], _mac(self._receiving_key, next(self._received), body)):
            raise BadSignature
        return orjson.loads(body)


def _mac(key: bytes, place: int, body: bytes | memoryview) -> bytes:
    mac = hmac.new(key, place.to_bytes(8), "sha256")
    mac.update(body)
    return mac.digest()


def _lost() -> LinkLost:
    return LinkLost("A part of HivemindOS stopped while it had this call. Try again in a moment.")
