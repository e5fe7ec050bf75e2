"""Hears from the operating system when something in a folder changes."""

import asyncio
import os
import threading
from collections.abc import Callable
from pathlib import Path

from hive_brain.feed.archives import is_junk

_STEP_MILLISECONDS = 500


class Watcher:
    """A thread, since setting up the watch walks the whole tree."""

    def __init__(self, root: Path, on_change: Callable[[], object]) -> None:
        self.root, self._on_change = root, on_change
        self.ended = False
        self.problem: str | None = None
        self._loop, self._stop = asyncio.get_running_loop(), threading.Event()
        self._thread = threading.Thread(target=self._watch, name="folder watcher")
        self._thread.start()

    async def stop(self) -> None:
        self._stop.set()
        await asyncio.to_thread(self._thread.join)

    def _watch(self) -> None:
        import watchfiles

        changes = watchfiles.watch(
            self.root,
            watch_filter=None,
            step=_STEP_MILLISECONDS,
            stop_event=self._stop,
            rust_timeout=2000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            for number, batch in enumerate(changes):
                # The watch follows links, and may report a folder of ours under the name of one.
                paths = {Path(os.path.realpath(Path(path).parent), Path(path).name) for _, path in batch}
                # The watch does not carry over to a folder that takes this one's place.
                self.ended = self.root in paths
                # The first time, for what changed while the watch was being set up.
                if number == 0 or self.ended or any(map(self._matters, paths)):
                    self._loop.call_soon_threadsafe(self._on_change)
                if self.ended:
                    return
        except (OSError, RuntimeError) as error:
            self.ended, self.problem = (
                True,
                f"Changes cannot be watched ({error}), so the folder is checked each minute.",
            )
            self._loop.call_soon_threadsafe(self._on_change)

    def _matters(self, path: Path) -> bool:
        return path.is_relative_to(self.root) and not any(map(is_junk, path.relative_to(self.root).parts))
