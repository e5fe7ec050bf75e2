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

from hive_cli.mcp_bridge.access import QUIET_SECONDS
from hive_cli.mcp_bridge.files import try_lock
from hive_client import HiveError, OutcomeUnknown, Unavailable

_KEPT_SECONDS = 3600
"""After this long, the same call is meant as a new one."""


class Attempt:
    """A file that holds the key and any held call's id. Its modification time is set to when it stops counting."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.key, _, self.held_id = (file.read() if self.seconds_left > 0 else "").partition(" ")
        if not self.key:
            self.key = token_hex(16)
            self.note("")

    @property
    def seconds_left(self) -> float:
        return os.fstat(self._file.fileno()).st_mtime - time.time()

    def note(self, held_id: str) -> None:
        self.held_id = held_id
        self._file.seek(0)
        self._file.write(f"{self.key} {held_id}")
        self._file.truncate()
        self._file.flush()
        self.keep_for(_KEPT_SECONDS)

    def keep_for(self, seconds: float) -> None:
        os.utime(self._file.fileno(), (time.time(), time.time() + seconds))


@contextmanager
def attempt(folder: Path, call_digest: str) -> Iterator[Attempt]:
    # The lock tells a call that was given up from its twin that is still awaited, which is a call of its own.
    paths = (folder / f"{call_digest}-{number}.call" for number in count())
    path, file = next((path, file) for path in paths if (file := try_lock(path)))
    with file:
        current, seconds = Attempt(file), float(_KEPT_SECONDS)
        try:
            yield current
            seconds = 0
        except HiveError as error:
            if error.code == "denied-by-owner":  # A model that tries again at once hears the same answer.
                seconds = current.seconds_left if 0 < current.seconds_left < QUIET_SECONDS else QUIET_SECONDS
            elif not isinstance(error, Unavailable | OutcomeUnknown):
                seconds = 0
            raise
        finally:
            current.keep_for(seconds)
            if not seconds:
                path.unlink(missing_ok=True)


def forget_old_attempts(folder: Path) -> None:
    for path in folder.glob("*.call"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() and (file := try_lock(path)):
                with file:
                    path.unlink()
