"""The documents in a file: itself or, for a zip, its members. Nothing is written to disk, so a path is only text."""

import asyncio
import zipfile
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import NamedTuple

from hive_brain.feed.converter import is_quick
from hive_brain.feed.limits import (
    ARCHIVE_DEPTH,
    ARCHIVE_MEMBERS,
    MIB,
    UNPACKED_BYTES,
    Kind,
    Unreadable,
    check_size,
    kind_of,
    readable_kind,
)

_JUNK = {"__macosx", "thumbs.db", "desktop.ini"}
_TOO_MANY = f"It holds more than {ARCHIVE_MEMBERS:,} files. Split it."
_ZIPPED: tuple[Kind, ...] = ("word", "workbook", "slides", "epub")


@dataclass(frozen=True)
class Document:
    name: str
    kind: Kind
    data: bytes
    date: datetime | None = None
    charset: str | None = None
    place: str = ""
    """Where in the archive it lies."""


class Refused(NamedTuple):
    name: str
    reason: str


@dataclass
class _Allowance:
    """Shared by an archive and all that are nested in it."""

    size: int = UNPACKED_BYTES
    members: int = ARCHIVE_MEMBERS

    def spend(self, size: int, members: int = 0) -> None:
        if size > self.size:
            raise Unreadable(f"It unpacks to more than {UNPACKED_BYTES // MIB} MiB. Split it.")
        if members > self.members:
            raise Unreadable(_TOO_MANY)
        self.size -= size
        self.members -= members


def is_junk(name: str) -> bool:
    """What file managers and Office leave beside a user's files."""
    return name.lower() in _JUNK or (name.startswith((".", "~$")) and name not in (".", ".."))


def documents_in(file: Document) -> AsyncIterator[Document | Refused]:
    return _walk(file, _Allowance(), 1)


async def _walk(file: Document, allowance: _Allowance, depth: int) -> AsyncIterator[Document | Refused]:
    if file.kind != "zip":
        yield replace(file, date=_sent(file.data) or file.date) if file.kind == "mail" else file
        return
    try:
        if depth > ARCHIVE_DEPTH:
            raise Unreadable(f"Archives are nested more than {ARCHIVE_DEPTH} deep. Unpack it first.")
        archive = await asyncio.to_thread(_open, file.data)
        members = [one for one in archive.infolist() if not one.is_dir() and not any(map(is_junk, _parts(one)))]
        if not members:
            raise Unreadable("It holds no files.")
        allowance.spend(sum(one.file_size for one in members), len(members))
    except Unreadable as error:
        yield Refused(file.name, str(error))
        return
    seen: Counter[str] = Counter()
    for member in sorted(members, key=lambda one: not is_quick(kind_of(one.filename), one.file_size)):
        path = "/".join(_parts(member))
        name, place = f"{file.name}/{path}"[-1000:], f"{file.place}\n{path}\n{seen[path]}"
        seen[path] += 1
        try:
            kind = readable_kind(path)
            data = await asyncio.to_thread(_read, archive, member, kind, allowance)
        except Unreadable as error:
            yield Refused(name, str(error))
            continue
        async for found in _walk(Document(name, kind, data, _modified(member), place=place), allowance, depth + 1):
            yield found


def _open(data: bytes) -> zipfile.ZipFile:
    # zipfile builds an object for each entry of the directory, whatever count the archive states.
    if data.count(b"PK\x01\x02") > 10 * ARCHIVE_MEMBERS:
        raise Unreadable(_TOO_MANY)
    try:
        with suppress(UnicodeDecodeError):  # macOS and Linux write UTF-8 names without saying so.
            return zipfile.ZipFile(BytesIO(data), metadata_encoding="utf-8")
        return zipfile.ZipFile(BytesIO(data))
    except Exception:
        raise Unreadable("It is damaged, or is not the archive that its name says. Save it again.") from None


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, kind: Kind, allowance: _Allowance) -> bytes:
    check_size(member.file_size)
    if member.flag_bits & 1:
        raise Unreadable("It has a password. Zip it again without one.")
    # zipfile cannot bound what bzip2 and LZMA expand to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("It is packed with a method other than Deflate. Zip it again with the standard method.")
    try:
        with archive.open(member) as stream:
            # Given a size, zipfile inflates no more than that. A member that is longer then fails its checksum.
            data = stream.read(member.file_size + 1)
    except Exception:
        raise Unreadable("It is damaged, or larger than the archive says. Zip it again.") from None
    if kind in _ZIPPED and data.startswith(b"PK"):
        allowance.spend(sum(part.file_size for part in _open(data).infolist()))
    return data


def _parts(member: zipfile.ZipInfo) -> list[str]:
    return member.filename.replace("\\", "/").split("/")


def _modified(member: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError):
        if member.date_time[0] > 1980:  # Programs that keep no dates write the earliest one.
            return datetime(*member.date_time, tzinfo=UTC)
    return None


def _sent(mail: bytes) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(str(BytesHeaderParser().parsebytes(mail[: 2**16])["Date"]))
        if moment.year < 9999:
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
