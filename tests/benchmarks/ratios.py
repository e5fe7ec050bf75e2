"""Our empty call beside the peers' echo, in the protocol revision that all three speak."""

from tests.benchmarks.calls import empty_call
from tests.benchmarks.clients import HANDSHAKE
from tests.benchmarks.peers import contextforge, mcp_proxy, stdio
from tests.benchmarks.peers.programs import PeerMissing


def measure_peers(hive, report, seconds):
    stdio.measure_stdio(report, seconds)
    ours = report.speeds[empty_call(f"MCP {HANDSHAKE}")]
    for measure, name, times_the_calls, share_of_p50 in (
        (mcp_proxy.measure_mcp_proxy, mcp_proxy.NAME, 0.8, None),
        (contextforge.measure_contextforge, contextforge.NAME, 10, 1 / 3),
    ):
        peer = name.split()[0]
        try:
            measure(hive, report, seconds)
        except PeerMissing as reason:
            report.note(f"{peer} was not measured: {reason}.")
            continue
        theirs = report.speeds[name]
        report.figure(f"MCP calls/s, to {peer}'s", ours.per_second / theirs.per_second, "×", at_least=times_the_calls)
        report.figure(f"MCP p50, to {peer}'s", ours.p50_ms / theirs.p50_ms, "×", at_most=share_of_p50)
        report.figure(f"MCP CPU a call, to {peer}'s", ours.cpu_ms / theirs.cpu_ms, "×")
    report.note(
        f"The ratios use `machine.info` through MCP {HANDSHAKE}. It crosses the link to a service, not a pipe to a "
        "stdio server as the peers' calls do. The row for the echo server alone is what that hop adds."
    )
