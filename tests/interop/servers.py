"""Third-party servers that a test or a benchmark runs on a loopback port."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.api import eventually


@contextmanager
def serving(command, port, folder, environment=None):
    """Gives the process once its port is open, and ends it, with all that it started, afterwards."""
    log = folder / f"{Path(command[0]).name}-{port}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            list(map(str, command)), env=environment, cwd=folder, stdout=output, stderr=output, start_new_session=True
        )

    def listens():
        assert process.poll() is None, f"{command[0]} exited:\n{log.read_text(errors='replace')[-3000:]}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(listens, 180, f"the start of {command[0]}")
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
