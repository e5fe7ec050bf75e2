"""Hears of changes in the vault, through the file system's notifications."""

import os
import threading
from collections.abc import Callable

from hive_brain.vault.folder import WHOLE, Folder, is_hidden

_PAUSE_SECONDS, _BUSY_PAUSE_SECONDS = 0.5, 0.1
_QUIET_MS, _LONGEST_BURST_MS = 10, 200
_BURST = 2000


class Watcher:
    """watchfiles gathers events in a thread of its own, and has to be asked for them.

    Its `watch()` asks twenty times a second. This asks twice, and whenever someone wants to know what is pending.
    """

    def __init__(self, folder: Folder, identity: str, tell: Callable[[set[str]], object]) -> None:
        from watchfiles._rust_notify import RustNotify

        self._folder, self._identity, self._tell = folder, identity, tell
        self._asking, self._closed = threading.Lock(), threading.Event()
        self.failure: str | None = None
        """Why changes are not heard."""
        try:
            self._events = RustNotify([str(folder.root)], False, False, 1000, True, True)
        except (OSError, RuntimeError) as error:
            self.failure = str(error)
        else:
            threading.Thread(target=self._listen, name="vault", daemon=True).start()

    def ask(self) -> bool:
        """Tells of the paths that changed, if any did. It blocks for some milliseconds."""
        with self._asking:
            if self.failure or self._closed.is_set():
                return False
            try:
                events = self._events.watch(_LONGEST_BURST_MS, _QUIET_MS, 1, None)
            except (OSError, RuntimeError) as error:
                self.failure, events = str(error), set()
            paths = set() if isinstance(events, str) else {self._relative(path) for _, path in events}
            paths = {path for path in paths if not is_hidden(path)}
            # In a burst the kernel's queue may have overflowed, which watchfiles does not pass on.
            overflowed = not isinstance(events, str) and len(events) > _BURST
            if self.failure or overflowed or self._folder.identity() != self._identity:
                paths.add(WHOLE)
            if paths:
                self._tell(paths)
            return bool(paths)

    def close(self) -> None:
        self._closed.set()

    def _listen(self) -> None:
        pause = _PAUSE_SECONDS
        while not self.failure and not self._closed.wait(pause):
            pause = _BUSY_PAUSE_SECONDS if self.ask() else min(pause * 1.5, _PAUSE_SECONDS)
        with self._asking:
            self._events.close()

    def _relative(self, path: str) -> str:
        # A folder that a link also leads to may be reported under the link's name. Outside paths begin with a dot.
        folder, name = os.path.split(path)
        relative = os.path.relpath(os.path.join(os.path.realpath(folder), name), self._folder.root)  # noqa: PTH118
        return WHOLE if relative == "." else relative
