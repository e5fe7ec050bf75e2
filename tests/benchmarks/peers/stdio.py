"""The echo server with nothing in front of it: the hop that a stdio upstream adds."""

import asyncio
import sys
from contextlib import asynccontextmanager
from subprocess import PIPE

import psutil

from tests.benchmarks.clients import message
from tests.benchmarks.load import Speed, measure
from tests.benchmarks.peers import echo_server

ECHO_COMMAND = [sys.executable, echo_server.__file__]
ECHOED = b"hello there"
NAME = "The echo server alone, over stdio"


def echo_arguments(_):
    return {"text": ECHOED.decode()}


def measure_stdio(report, seconds):
    # Both ends count: in a gateway, this process's side of the pipe is the gateway's work.
    speed = measure(_client, ECHOED, lambda: [psutil.Process()], seconds, clients=1)
    report.speed(NAME, Speed(speed.p50_ms, None, speed.cpu_ms))


@asynccontextmanager
async def _client():
    server = await asyncio.create_subprocess_exec(*ECHO_COMMAND, stdin=PIPE, stdout=PIPE)

    async def call(number):
        server.stdin.write(message("tools/call", {"name": "echo", "arguments": echo_arguments(number)}, number) + b"\n")
        return await server.stdout.readline()

    try:
        yield call
    finally:
        server.stdin.close()
        await server.wait()
