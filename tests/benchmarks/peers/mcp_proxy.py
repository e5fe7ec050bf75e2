"""mcp-proxy in front of the echo server: no authentication, no policy and no record."""

from contextlib import contextmanager
from functools import partial

from tests.benchmarks.clients import mcp_client
from tests.benchmarks.load import measure
from tests.benchmarks.peers.programs import installed
from tests.benchmarks.peers.stdio import ECHO_COMMAND, ECHOED, echo_arguments
from tests.benchmarks.usage import family
from tests.interop.servers import serving
from tests.support.install import free_port

VERSION = "0.13.0"
NAME = f"mcp-proxy {VERSION}, echo over stdio"


@contextmanager
def running_proxy(folder):
    programs, port = installed("mcp-proxy", f"mcp-proxy=={VERSION}", "uvloop", "httptools"), free_port()
    options = ["--host", "127.0.0.1", "--port", port, "--log-level", "WARNING"]
    with serving([programs / "mcp-proxy", *options, "--", *ECHO_COMMAND], port, folder) as process:
        yield process, port


def measure_mcp_proxy(hive, report, seconds):
    with running_proxy(hive.folder) as (process, port):
        client = partial(mcp_client, port, None, "echo", echo_arguments, path="/mcp/")
        report.speed(NAME, measure(client, ECHOED, partial(family, process), seconds))
