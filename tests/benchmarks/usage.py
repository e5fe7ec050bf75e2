"""What a group of processes uses."""

import time
from contextlib import suppress

import psutil


def family(*processes):
    """These processes, and all that they started."""
    roots = [psutil.Process(process.pid) for process in processes]
    return [one for root in roots for one in (root, *root.children(recursive=True))]


def cpu_seconds(processes):
    """User and system time. A child that has ended still counts, through its parent."""
    return _total(processes, lambda process: sum(process.cpu_times()[:4]))


def wait_until_quiet(processes):
    """Lets the work that follows indexing end, for up to a minute, so that it does not slow the timed searches."""
    for _ in range(120):
        before = cpu_seconds(processes())
        time.sleep(0.5)
        if cpu_seconds(processes()) - before < 0.1:
            return


def pss_mib(processes):
    """Memory, with each shared page divided among the processes that share it. Linux only."""
    return _total(processes, lambda process: process.memory_full_info().pss) / 2**20


def _total(processes, amount):
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += amount(process)
    return total
