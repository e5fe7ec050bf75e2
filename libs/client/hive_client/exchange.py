"""One request, with its retries.

The client's logic does no I/O. It is written as generators that yield a request to send or a time to sleep,
which lets `Hive` and `AsyncHive` run the same code.
"""

import ssl
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import httpx

from hive_client.errors import Held, HiveError, Unavailable, error_of
from hive_client.shapes import Json

T = TypeVar("T")
Steps = Generator[httpx.Request | float, Any, T]
"""Gets back a response or a transport error for each request."""

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_CUT_OFF = (httpx.ReadError, httpx.RemoteProtocolError)
_SERVED_SECONDS = 15
_PROXY_OUTAGES = (502, 503, 504)


def pauses(longest: float) -> Iterator[float]:
    pause = 0.05
    while True:
        yield (pause := min(pause * 1.5, longest))


def exchange(request: httpx.Request, retry_seconds: float, *, was_running: bool = False) -> Steps[Json]:
    """Sends a request that is safe to repeat. With nothing listening it fails at once, unless `was_running`."""
    give_up_at, waits = None, pauses(1)
    while True:
        sent_at = time.monotonic()
        reply = yield request
        try:
            return _read(request, reply)
        except Unavailable as error:
            now = time.monotonic()
            was_running = was_running or not isinstance(reply, _NEVER_SENT)
            # A long call may outlive several restarts, and each is an outage of its own.
            if give_up_at is None or (isinstance(reply, _CUT_OFF) and now - sent_at > _SERVED_SECONDS):
                give_up_at = now + retry_seconds
            if not was_running or now >= give_up_at:
                error.idempotency_key = request.headers.get("idempotency-key")
                raise
        yield next(waits)


def _read(request: httpx.Request, reply: httpx.Response | httpx.RequestError) -> Json:
    origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
    if isinstance(reply, Exception):
        raise _unreachable(origin, reply) from reply
    body = None
    with suppress(ValueError):
        body = reply.json()
    if isinstance(body, dict):
        if reply.status_code == 200:
            return body
        if reply.status_code == 202 and body.keys() & {"approvalId", "callId"}:
            raise Held(body)
        if body.keys() >= {"code", "detail", "status"}:
            raise error_of(body)
    kind = Unavailable if reply.status_code in _PROXY_OUTAGES else HiveError
    detail = f"{origin} answered {reply.status_code}, but not as HivemindOS does. Check the address, and any proxy."
    raise kind({"code": "unexpected-reply", "detail": detail, "status": reply.status_code})


def _unreachable(origin: str, error: httpx.RequestError) -> HiveError:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        fix = "If it is self-signed, name a copy of it in HIVE_CA_FILE (`ca_file` in Python)."
        detail = f"The certificate of {origin} is not trusted: {cause.verify_message}. {fix}"
        return HiveError({"code": "untrusted-certificate", "detail": detail})
    reason = str(error) or type(error).__name__
    fix = "Start it with `hive up` or `docker compose up`."
    detail = f"HivemindOS is not running at {origin}, or cannot be reached ({reason}). {fix}"
    return Unavailable({"code": "unreachable", "detail": detail})
