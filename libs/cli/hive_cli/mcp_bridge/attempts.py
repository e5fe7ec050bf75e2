"""Calls whose answer never reached the client.

MCP clients time out and restart, and then their model makes the same call again. That call takes over the
first one's idempotency key and card, so the job is not started twice and the owner is not asked twice.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import IO

from hive_cli.mcp_bridge.files import try_lock
from hive_client import HiveError, OutcomeUnknown, Unavailable

_KEPT_SECONDS = 3600
"""After this long, the same call is meant as a new one."""


class Attempt:
    def __init__(self, file: IO[str]) -> None:
        self._file = file
        is_recent = time.time() - os.fstat(file.fileno()).st_mtime < _KEPT_SECONDS
        key, _, held_id = (file.read() if is_recent else "").partition(" ")
        self.key = key or token_hex(16)
        self.note(held_id)

    def note(self, held_id: str) -> None:
        self.held_id = held_id
        self._file.seek(0)
        self._file.write(f"{self.key} {held_id}")
        self._file.truncate()
        self._file.flush()


@contextmanager
def attempt(folder: Path, call_digest: str) -> Iterator[Attempt]:
    # The lock tells a call that was given up from its twin that is still awaited, which is a call of its own.
    paths = (folder / f"{call_digest}-{number}.call" for number in count())
    path, file = next((path, file) for path in paths if (file := try_lock(path)))
    with file:
        current, is_answered = Attempt(file), False
        try:
            yield current
            is_answered = True
        except HiveError as error:
            is_answered = not isinstance(error, Unavailable | OutcomeUnknown)
            raise
        finally:
            if is_answered:
                file.truncate(0)  # For a bridge that has opened it, and not yet locked it.
                path.unlink(missing_ok=True)
            else:
                current.note(current.held_id)  # Its time counts from now.


def forget_old_attempts(folder: Path) -> None:
    for path in folder.glob("*.call"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS and (file := try_lock(path)):
                with file:
                    path.unlink()
