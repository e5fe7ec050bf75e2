"""One action through each front, with the token check, the guard and the ledger on."""

from functools import partial

from tests.benchmarks.clients import HANDSHAKE, STATELESS, mcp_client, rest_client
from tests.benchmarks.load import measure

FRONTS = ("REST", f"MCP {HANDSHAKE}", f"MCP {STATELESS}")


def through_front(hive, front, token, action, arguments, expected, seconds):
    if front == "REST":
        client = partial(rest_client, hive.port, token, action, arguments)
    else:
        client = partial(mcp_client, hive.port, token, action.replace(".", "_"), arguments, front.removeprefix("MCP "))
    return measure(client, expected, hive.processes, seconds)


def measure_empty_call(hive, report, seconds):
    """`machine.info` crosses the link to a service and does nearly nothing there."""
    for front in FRONTS:
        speed = through_front(hive, front, hive.owner.token, "machine.info", lambda _: {}, b"hostname", seconds)
        report.speed(empty_call(front), speed)


def empty_call(front):
    return f"`machine.info`, {front}"
