"""In-process hints that something changed. They carry only a topic; whoever wakes looks at the real state.

Topics: `call:<id>` (a held call moved on), `run:<id>`, `needs-you`, `apps`, `activity`, `health`.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hive_core.service.runtime import ANYTHING

NEEDS_YOU = "needs-you"


class Events:
    def __init__(self) -> None:
        self._watchers: dict[str, set[asyncio.Event]] = {}
        self._subscribers: set[Callable[[str], object]] = set()

    def publish(self, topic: str) -> None:
        groups = self._watchers.values() if topic == ANYTHING else [self._watchers.get(topic, set())]
        for group in groups:
            for woken in group:
                woken.set()
        for subscriber in self._subscribers:
            subscriber(topic)

    @contextmanager
    def watch(self, topic: str) -> Iterator[asyncio.Event]:
        woken = asyncio.Event()
        group = self._watchers.setdefault(topic, set())
        group.add(woken)
        try:
            yield woken
        finally:
            group.discard(woken)
            if not group:
                del self._watchers[topic]

    @contextmanager
    def subscribed(self, subscriber: Callable[[str], object]) -> Iterator[None]:
        """Hears every topic."""
        self._subscribers.add(subscriber)
        try:
            yield
        finally:
            self._subscribers.discard(subscriber)
