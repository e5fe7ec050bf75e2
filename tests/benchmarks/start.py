"""From `hive up` until `/health` answers 200."""

import time


def measure_cold_start(hive, report):
    report.figure("First start, which makes the database", _start(hive), "s")


def measure_warm_start(hive, report):
    hive.stop()
    report.figure("Warm start", _start(hive), "s", at_most=10)


def _start(hive):
    started = time.perf_counter()
    hive.start(wait=False).wait_until_healthy()
    return time.perf_counter() - started
