"""The text of a mail: its main headers, its body, the mails that it forwards and the names of its attachments."""

import base64
import codecs
import email
import email.policy
from collections.abc import Callable, Iterator
from email.headerregistry import HeaderRegistry
from email.message import Message
from typing import NamedTuple, cast

from bs4 import UnicodeDammit

from hive_brain.feed.limits import Unreadable

_SHOWN = ("Subject", "From", "To", "Cc", "Date")
_SIGNS_OF_MAIL = (*_SHOWN, "Received", "Message-ID", "MIME-Version", "Content-Type")
# Every header is unstructured text here, since the parser of addresses fails on a malformed one.
_HEADERS = HeaderRegistry(use_default_map=False)
_POLICY = email.policy.default.clone(header_factory=_HEADERS)
# Mail programs label cp1252 as iso-8859-1, which has unused control codes in place of its quotes and euro sign.
_AS_CP1252 = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}

HtmlReader = Callable[[str], str]


class _Piece(NamedTuple):
    text: str
    is_body: bool = True


def mail_text(data: bytes, read_html: HtmlReader) -> str:
    message = _parse(data)
    if not any(name in message for name in _SIGNS_OF_MAIL):
        raise Unreadable("It is not a mail: it has no header such as From or Subject. Give it the right ending.")
    return "\n\n".join(piece.text for piece in _mail(message, read_html) if piece.text).translate(_AS_CP1252)


def _parse(data: bytes) -> Message:
    return email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)


def _mail(message: Message, read_html: HtmlReader) -> Iterator[_Piece]:
    yield _Piece("\n".join(_headers(message)))
    yield from _pieces(message, read_html)


def _headers(message: Message) -> Iterator[str]:
    for name in _SHOWN:
        for written, value in message.raw_items():
            if written.lower() == name.lower() and value.strip():
                raw = b"".join(value.encode(errors="surrogateescape").splitlines())
                yield f"{name}: {_HEADERS(name, _decoded(raw, 'utf-8', message.get_content_charset('utf-8')))}"


def _pieces(part: Message, read_html: HtmlReader) -> Iterator[_Piece]:
    kind, name = part.get_content_type(), part.get_filename()
    if name:
        yield _Piece(f"Attachment: {name}", is_body=False)
    if part.is_multipart():
        children = cast(list[Message], part.get_payload())
        if kind == "multipart/alternative":
            yield from _longest_version(children, read_html)
        elif kind in ("message/rfc822", "message/global"):
            for inner in children:
                is_encoded = "base64" in part.get("Content-Transfer-Encoding", "").lower() and not inner.keys()
                yield from _mail(_parse(base64.b64decode(str(inner.get_payload()))) if is_encoded else inner, read_html)
        else:
            for child in children:
                yield from _pieces(child, read_html)
    # A multipart gets here when its boundary is missing.
    elif not name and (kind in ("text/plain", "text/html") or kind.startswith("multipart/")):
        # Not `get_content`, which fails on a charset that Python does not know.
        text = _decoded(cast(bytes, part.get_payload(decode=True)), part.get_content_charset("utf-8"))
        yield _Piece(read_html(text) if kind == "text/html" else text)


def _longest_version(alternatives: list[Message], read_html: HtmlReader) -> Iterator[_Piece]:
    """The longest version of the body, since another may be a stub, and the attachments of them all."""
    versions = [[piece for piece in _pieces(one, read_html) if piece.text.strip()] for one in alternatives]
    longest = max(
        versions, key=lambda pieces: sum(len(one.text.strip()) for one in pieces if one.is_body), default=None
    )
    for pieces in versions:
        yield from (piece for piece in pieces if pieces is longest or not piece.is_body)


def _decoded(data: bytes, *charsets: str) -> str:
    return (UnicodeDammit(data, list(charsets)).unicode_markup or "") if data else ""
