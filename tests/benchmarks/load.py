"""A load client that costs far less than the servers that it measures, and checks every reply."""

import asyncio
import itertools
import statistics
import time
from dataclasses import dataclass

import httptools
import uvloop

from tests.benchmarks.usage import cpu_seconds

CLIENTS = 32
_numbers = itertools.count(1)


@dataclass(frozen=True)
class Speed:
    p50_ms: float
    per_second: float | None = None
    cpu_ms: float | None = None
    """Of all the server's processes, for one call under load."""


class Connection(asyncio.Protocol):
    """One kept-alive HTTP connection to a loopback port."""

    @classmethod
    async def open(cls, port):
        _, connection = await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", port)
        return connection

    def connection_made(self, transport):
        self._transport, self._parser, self._reply = transport, httptools.HttpResponseParser(self), None
        self._host = f"127.0.0.1:{transport.get_extra_info('peername')[1]}"

    async def post(self, path, headers, body):
        """`headers` are ready-made lines. Returns the body, and leaves the reply's headers in `self.headers`."""
        self._reply, self._chunks, self.headers = asyncio.get_running_loop().create_future(), [], {}
        head = f"POST {path} HTTP/1.1\r\nhost: {self._host}\r\ncontent-type: application/json\r\n{headers}"
        self._transport.write(f"{head}content-length: {len(body)}\r\n\r\n".encode() + body)
        status, reply = await self._reply
        if status not in (200, 202):
            raise RuntimeError(f"POST {path} answered {status}: {reply[:500]!r}")
        return reply

    def close(self):
        self._transport.close()

    def data_received(self, data):
        self._parser.feed_data(data)

    def on_header(self, name, value):
        self.headers[name.lower()] = value

    def on_body(self, chunk):
        self._chunks.append(chunk)

    def on_message_complete(self):
        self._reply.set_result((self._parser.get_status_code(), b"".join(self._chunks)))

    def connection_lost(self, error):
        if self._reply and not self._reply.done():
            self._reply.set_exception(error or ConnectionError("The server closed the connection."))


def measure(client, expected, processes, seconds, clients=CLIENTS):
    """`client()` opens a context that gives `call(number)`. Each reply must hold the bytes `expected`."""

    async def work(seconds):
        times = []
        async with client() as call:
            end = time.perf_counter() + seconds
            while (started := time.perf_counter()) < end:
                reply = await call(next(_numbers))
                times.append(time.perf_counter() - started)
                if expected not in reply or b'"isError":true' in reply:
                    raise RuntimeError(f"Expected {expected!r} in the reply, and got {reply[:500]!r}")
        return times

    async def crowd(seconds):
        return await asyncio.gather(*(work(seconds) for _ in range(clients)))

    async def run():
        await crowd(seconds / 4)  # Fills pools and caches.
        p50 = statistics.median(await work(seconds))
        before = cpu_seconds(processes())
        loaded = await crowd(seconds)
        cpu = cpu_seconds(processes()) - before
        calls = sum(map(len, loaded))
        # Each client's own clock, so that the time to open a session counts against nobody.
        return Speed(p50 * 1000, sum(len(times) / sum(times) for times in loaded), cpu / calls * 1000)

    return uvloop.run(asyncio.wait_for(run(), 120 + 3 * seconds))


def median_seconds(once, times):
    """The median time of `once()`, after one run that is not counted."""

    def timed():
        started = time.perf_counter()
        once()
        return time.perf_counter() - started

    once()
    return statistics.median(timed() for _ in range(times))
