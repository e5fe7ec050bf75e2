"""Fetching a URL through the dialer, within a size and a time."""

import asyncio
import mimetypes
from contextlib import suppress
from datetime import UTC
from email.message import Message
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import Annotated
from urllib.parse import unquote

import httpx2
from pydantic import AfterValidator, StringConstraints

from hive_brain.feed.archives import Document
from hive_brain.feed.limits import DOWNLOAD_SECONDS, KINDS, Kind, Unreadable, check_size, kind_of
from hive_core.actions import Facts
from hive_core.network.dialer import Dialer
from hive_core.network.http import http_client

_REDIRECTS = 10
_TYPES: dict[str, Kind] = {
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "word",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "workbook",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "slides",
    "application/epub+zip": "epub",
    "application/xhtml+xml": "html",
    "application/x-zip-compressed": "zip",
    "text/markdown": "plain",
}
# Servers send these for files of other kinds, so the name counts first.
_VAGUE = {"text/plain", "application/zip", "application/x-zip-compressed", "application/vnd.ms-excel"}


def _web_address(text: str) -> str:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 2**16:
        raise ValueError("must be a web address that starts with http:// or https://")
    if url.userinfo:
        raise ValueError("must not hold a user name or password, since the address is stored and shown")
    return str(url.copy_with(fragment=None))


Url = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_web_address)]


def fetch_facts(dialer: Dialer, address: str, doing: str) -> Facts:
    url = httpx2.URL(address)
    dialer.precheck(url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80))
    return Facts(summary=f"{doing} {url.netloc.decode()}", reach="internet", destination=url.netloc.decode())


async def download(
    dialer: Dialer, url: str, limit: int, headers: dict[str, str] | None = None
) -> tuple[httpx2.Response, bytes]:
    """The status is 200 or, if `headers` set a condition, perhaps 304."""
    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS), http_client(dialer) as client:
            request = client.build_request("GET", url, headers=headers)
            for _ in range(_REDIRECTS + 1):  # The client's own following reads each hop's body, however long.
                response = await client.send(request, stream=True)
                try:
                    if response.next_request is None:
                        return response, await _body(response, limit, conditional=bool(headers))
                    request = response.next_request
                finally:
                    await response.aclose()
    except (TimeoutError, httpx2.TimeoutException):
        raise Unreadable("The server took too long to answer. Try again later.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error)[:200] or type(error).__name__
        raise Unreadable(f"It could not be fetched ({cause}). Check the address.") from None
    raise Unreadable(f"It redirects more than {_REDIRECTS} times. Check the address.")


async def _body(response: httpx2.Response, limit: int, *, conditional: bool) -> bytes:
    if response.status_code not in ((200, 304) if conditional else (200,)):
        is_passing = response.is_server_error or response.status_code == 429
        fix = "Try again later." if is_passing else "Check that the address opens without a sign-in."
        raise Unreadable(f"The server answered {response.status_code}. {fix}")
    if response.status_code == 304:
        return b""
    if (stated := response.headers.get("content-length", "")).isdecimal():
        check_size(int(stated), limit)
    body = BytesIO()
    async for chunk in response.aiter_bytes():
        check_size(body.tell() + len(chunk), limit)
        body.write(chunk)
    return body.getvalue()


def as_document(url: str, response: httpx2.Response, data: bytes) -> Document:
    headers = Message()
    headers["content-disposition"] = response.headers.get("content-disposition", "")
    attached = headers.get_filename()
    media = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    named = kind_of(attached or response.url.path)
    typed = _TYPES.get(media) or KINDS.get(mimetypes.guess_extension(media) or "")
    if not (kind := (named or typed) if media in _VAGUE else (typed or named)):
        raise Unreadable(f"The brain does not read this kind of file ({media[:100] or 'the server names none'}).")
    date = None
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(response.headers.get("last-modified", "")).astimezone(UTC)
    name = attached or unquote(url.partition("://")[2].partition("?")[0]).rstrip("/")
    return Document(name, kind, data, date, response.charset_encoding)
