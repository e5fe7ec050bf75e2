"""Limits on guessing. They pass by themselves, and a refused attempt does not prolong them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from hive_core.errors import TooMany

WINDOW_SECONDS = 300
MOST_FROM_ONE = 5
MOST_FROM_ALL = 30


@dataclass(eq=False)
class _Attempt:
    crowd: str
    client: str
    at: float


class Attempts:
    def __init__(self) -> None:
        self._recent: list[_Attempt] = []

    @contextmanager
    def counted(self, crowd: str, client: str) -> Iterator[None]:
        """Counts from the start, so that parallel guesses gain nothing, and is forgiven if the block succeeds."""
        moment = time.monotonic()
        self._recent = [one for one in self._recent if one.at > moment - WINDOW_SECONDS]
        from_all = [one for one in self._recent if one.crowd == crowd]
        from_one = [one for one in from_all if one.client == client]
        for made, most in ((from_one, MOST_FROM_ONE), (from_all, MOST_FROM_ALL)):
            if len(made) >= most:
                seconds = math.ceil(made[0].at + WINDOW_SECONDS - moment)
                raise TooMany(f"Too many wrong attempts. Try again in {seconds} seconds.", retryAfter=seconds)
        attempt = _Attempt(crowd, client, moment)
        self._recent.append(attempt)
        yield
        self._recent = [one for one in self._recent if one is not attempt]
