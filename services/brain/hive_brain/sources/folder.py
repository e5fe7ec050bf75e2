"""A watched folder as a source. Its place is the stamp of each file that was read."""

import asyncio
import os
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from hive_brain.feed.archives import Document, Refused, documents_in
from hive_brain.feed.converter import Converter, is_quick
from hive_brain.feed.limits import Unreadable, kind_of, readable_kind
from hive_brain.sources.folder_files import checked_folder, list_files, read_settled, stamp_of
from hive_brain.sources.intake import TOPIC, Item, connected_source, one_line, require_active, take
from hive_brain.sources.tables import WatchedFileRow
from hive_core.schema import new_id
from hive_core.service.runtime import Service


async def allowed_folder(service: Service, path: str) -> Path:
    home = service.settings.home
    ours = {
        "the home of HivemindOS": home.root,
        "the keys of HivemindOS": home.root / "private",
        "the vault": home.vault,
    }
    return await asyncio.to_thread(checked_folder, path, ours)


class FolderScan:
    def __init__(self, service: Service, source_id: str, root: Path, *, retry: bool) -> None:
        """`retry` reads the files that failed again, even if they have not changed."""
        self._service, self._source_id, self._root, self._retry = service, source_id, root, retry
        self.unsettled = False
        self.problems: list[str] = []

    async def run(self) -> str:
        listing = await asyncio.to_thread(list_files, self._root)
        self.problems += [f"{_shown(folder)}: The folder cannot be opened." for folder in listing.closed_folders]
        async with self._service.database.session() as db:
            rows = await db.scalars(select(WatchedFileRow).filter_by(source_id=self._source_id))
            known = list(rows)
        matched, unmatched = _match(known, listing.files)
        present = set(map(_shown, listing.files))
        for old in unmatched:
            if old.path in present:  # Another file was moved over its own, and the name now belongs to that one.
                await self._save(old, "", old.stamp, None)
        files = sorted(listing.files.items(), key=lambda one: (not is_quick(kind_of(one[0]), one[1].st_size), one[0]))
        for path, facts in files:
            row = matched.get(path) or WatchedFileRow(id=new_id("file"), source_id=self._source_id)
            if (row.path, row.stamp) != (_shown(path), stamp_of(facts)) or (row.problem and self._retry):
                await self._read(row, path, facts)
            if row.problem:
                self.problems.append(row.problem)
        return f"Checked {len(files):,} {'file' if len(files) == 1 else 'files'}."

    async def _read(self, row: WatchedFileRow, path: str, facts: os.stat_result) -> None:
        name, stamp = _shown(path), stamp_of(facts)
        problem = None
        try:
            if (data := await asyncio.to_thread(read_settled, self._root / path, facts)) is None:
                self.unsettled = True
                return
            renamed = row.path not in (None, name)
            if row.path is None:  # Its id is its items' key, so it must be stored before them.
                await self._save(row, name, None, None)
            date = datetime.fromtimestamp(facts.st_mtime, UTC)
            problem = await self._take(row.id, Document(name, readable_kind(name), data, date), renamed=renamed)
        except Unreadable as error:
            problem = f"{name}: {error}"
        except OSError as error:  # Its stamp stays open, since a change of permissions does not alter it.
            return await self._save(row, name, None, f"{name}: {error.strerror}.")
        await self._save(row, name, stamp, problem)

    async def _take(self, key: str, file: Document, *, renamed: bool) -> str | None:
        """Returns the first failure."""
        problem = None
        async for found in documents_in(file):
            if isinstance(found, Refused):
                problem = problem or f"{one_line(found.name)}: {found.reason}"
                continue
            title = one_line(found.name)
            try:
                text = await self._service.use(Converter).text_of(found.kind, found.data)
            except Unreadable as error:
                problem = problem or f"{title}: {error}"
                continue
            columns = {"title": title} if renamed else {}
            item = Item(key + found.place, title, text, found.date, is_file=True, columns=columns)
            async with self._service.database.transaction() as db:
                await take(db, self._source_id, [item])
            self._service.publish(TOPIC)
        return problem

    async def _save(self, row: WatchedFileRow, path: str, stamp: str | None, problem: str | None) -> None:
        row.path, row.stamp, row.problem = path, stamp, problem and problem.replace("\0", "")
        async with self._service.database.transaction() as db:
            require_active(await connected_source(db, self._source_id))
            await db.merge(row)


def _match(
    rows: list[WatchedFileRow], files: dict[str, os.stat_result]
) -> tuple[dict[str, WatchedFileRow], list[WatchedFileRow]]:
    """Each file's row, and the rows left over. An inode alone proves nothing, since a new file may reuse it."""
    matched: dict[str, WatchedFileRow] = {}
    for part in (slice(0, 2), slice(0, 1), slice(1, 2)):  # Unchanged files, then renamed ones, then edited ones.
        free = {(row.stamp, row.path)[part]: row for row in rows}
        for path, facts in files.items():
            if path not in matched and (row := free.pop((stamp_of(facts), _shown(path))[part], None)):
                matched[path] = row
        used = {row.id for row in matched.values()}
        rows = [row for row in rows if row.id not in used]
    return matched, rows


def _shown(path: str) -> str:
    """A name need not be valid UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
