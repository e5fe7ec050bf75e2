"""One client's searches, each for a note that it should find."""

import statistics
import time
from functools import partial

import uvloop

from tests.benchmarks.clients import mcp_client, rest_client
from tests.benchmarks.corpus import title

WARM_UP = 5


def time_searches(client, numbers):
    """Gives the p50 in ms, and the percentage of searches that had their note among the hits."""

    async def run():
        times, found = [], 0
        async with client() as call:
            for number in numbers:
                started = time.perf_counter()
                reply = await call(number)
                times.append(time.perf_counter() - started)
                if b'"isError":true' in reply:
                    raise RuntimeError(f"A search failed: {reply[:500]!r}")
                found += title(number).encode() in reply
        if found < len(numbers) / 2:
            raise RuntimeError(f"Only {found} of {len(numbers)} searches found their note. Last: {reply[:1000]!r}")
        return statistics.median(times[WARM_UP:]) * 1000, found / len(numbers) * 100

    return uvloop.run(run())


def time_our_searches(hive, front, corpus, numbers):
    token, queries = hive.owner.new_app("brain-read").token, {one: {"query": corpus.query(one)} for one in numbers}
    client, action = (rest_client, "brain.search") if front == "REST" else (mcp_client, "brain_search")
    return time_searches(partial(client, hive.port, token, action, queries.get), numbers)
