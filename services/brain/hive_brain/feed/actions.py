"""Feeding the brain: each file becomes an untrusted note, or is named with the reason why not."""

import asyncio
import base64
import hashlib
from collections.abc import AsyncIterator
from typing import Annotated

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from hive_brain.feed.converter import Converter
from hive_brain.feed.limits import CALL_BYTES, FILE_BYTES, FILES_IN_CALL, MIB, Unreadable
from hive_brain.notes.spaces import home_space
from hive_brain.notes.store import add_note, revise_note
from hive_brain.notes.tables import NoteRow
from hive_core.actions import Call, action
from hive_core.schema import Model, doc
from hive_core.service.discovery import resource
from hive_core.service.runtime import Service


class File(Model):
    name: Annotated[str, doc("The note's title. Its ending, such as .pdf, says what kind it is.", max_length=1000)]
    data_base64: str
    key: Annotated[
        str | None,
        doc("What identifies the file across edits, such as its path.", min_length=1, max_length=20_000),
    ] = None


class Imported(Model):
    id: str
    name: str


class Failure(Model):
    name: str
    reason: str


class Fed(Model):
    imported: list[Imported]
    failures: list[Failure]


@resource
async def converter(service: Service) -> AsyncIterator[Converter]:
    on_demand = Converter()
    yield on_demand
    on_demand.stop()


@action("brain.feed", "write", capability="brain-write", routes=["POST /api/notes/feed"], max_bytes=CALL_BYTES)
async def feed(call: Call, files: Annotated[list[File], doc("Up to 100 MiB in all.", max_length=FILES_IN_CALL)]) -> Fed:
    """Makes a note of each PDF, Word, Excel, PowerPoint, HTML, EPUB, CSV, JSON, mail, Markdown or text file.

    A file that was fed before gives the same note. A changed file with the same `key` replaces that note's text.
    """
    fed = Fed(imported=[], failures=[])
    for file in files:
        try:
            fed.imported.append(Imported(id=await _note_of(call, file), name=file.name))
        except Unreadable as error:
            fed.failures.append(Failure(name=file.name, reason=str(error)))
    return fed


async def _note_of(call: Call, file: File) -> str:
    """Commits by itself, so that a feed that is cut short keeps its work, and no connection waits on a conversion."""
    data, file_hash = await asyncio.to_thread(_decode, file.data_base64)
    database, space = call.service.database, home_space(call.caller)
    # Each key has a note of its own, even for equal bytes: an edit of one file must not take the text of another.
    identity = f"key:{hashlib.sha256(file.key.encode()).hexdigest()}" if file.key else f"bytes:{file_hash}"
    unchanged = select(NoteRow.id).filter_by(space=space, file_identity=identity, file_hash=file_hash)
    async with database.session() as db:
        if known := await db.scalar(unchanged):
            return known
    title = " ".join(file.name.replace("\0", "").split())
    text = await call.use(Converter).text_of(title, data)
    content = {"title": title, "text": text, "file_hash": file_hash}
    try:
        return await _store(call, space, identity, content)
    except IntegrityError:  # Another call fed the same file meanwhile.
        return await _store(call, space, identity, content)


async def _store(call: Call, space: str, identity: str, content: dict[str, str]) -> str:
    """Adds the note, or puts its content into the earlier note of the same file."""
    same_file = select(NoteRow).filter_by(space=space, file_identity=identity).with_for_update()
    async with call.service.database.transaction() as db:
        if note := await db.scalar(same_file):
            await revise_note(db, note, call.caller.key, **content)
            return note.id
        return add_note(db, call.caller.key, space, "untrusted", type="document", file_identity=identity, **content).id


def _decode(encoded: str) -> tuple[bytes, str]:
    try:
        data = base64.b64decode("".join(encoded.split()), validate=True)  # `base64` wraps its lines.
    except ValueError:
        raise Unreadable("Its dataBase64 is not base64. Send the file's bytes in standard base64.") from None
    if len(data) > FILE_BYTES:
        raise Unreadable(f"It is larger than {FILE_BYTES // MIB} MiB. Split it.")
    return data, hashlib.sha256(data).hexdigest()
