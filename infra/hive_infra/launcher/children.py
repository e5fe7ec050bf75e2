"""Forks child processes, notices when one dies, and stops them all."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from hive_infra.parts import as_process

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15


@dataclass
class Child:
    name: str
    job: Callable[[], object]
    stop_signal: signal.Signals = signal.SIGTERM
    pid: int | None = None
    started_at: float = 0
    pause: float = 0
    """How long to wait before the next start. It grows while the child keeps dying young."""
    due_at: float = 0

    def start(self, close: tuple[int, ...] = ()) -> None:
        parent, lifeline = os.getpid(), _lifeline()
        # Held back until the child has dropped the launcher's handlers.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        if pid := os.fork():
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            self.pid, self.started_at = pid, time.monotonic()
            return
        try:
            self._detach(parent, lifeline, close)
            os._exit(as_process(self.name, self.job))
        finally:
            os._exit(1)

    def exit_code(self) -> int | None:
        """The exit code, the first time that the child is found dead."""
        if self.pid is None:
            return None
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if pid == 0:
            return None
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)  # Whatever it started goes with it.
        self.pid = None
        return os.waitstatus_to_exitcode(status)

    def _detach(self, parent: int, lifeline: tuple[int, int], close: tuple[int, ...]) -> None:
        signal.set_wakeup_fd(-1)
        for number in (*STOP_SIGNALS, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        for descriptor in (*close, lifeline[1]):
            os.close(descriptor)
        os.setpgid(0, 0)  # Ctrl-C reaches the launcher alone, which stops the parts in order.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        if sys.platform == "linux":
            libc = ctypes.CDLL(None)
            libc.prctl(_PR_SET_NAME, f"hive-{self.name}".encode())
            if self.name == "postgres":  # It replaces this program, so the kernel must keep its watch.
                libc.prctl(_PR_SET_PDEATHSIG, signal.SIGQUIT)
        if os.getppid() != parent:
            os._exit(1)
        threading.Thread(target=_die_with_launcher, args=[lifeline[0]], daemon=True).start()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


@cache
def _lifeline() -> tuple[int, int]:
    """A pipe that nobody writes to. Only the launcher keeps its writing end, so it closes when the launcher dies."""
    return os.pipe()


def _die_with_launcher(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)  # This process, and whatever it started.


def stop_all(children: list[Child], seconds: float) -> None:
    """Asks them to stop, and kills those that have not after `seconds`."""
    deadline = time.monotonic() + seconds
    for child in children:
        if child.pid:
            os.kill(child.pid, child.stop_signal)
    for child in children:
        while child.pid and child.exit_code() is None:
            if time.monotonic() > deadline:
                os.kill(child.pid, signal.SIGKILL)
            time.sleep(0.02)
