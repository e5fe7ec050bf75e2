"""What an install costs while nobody uses it: every process, the database included."""

import time

from tests.benchmarks.brain import query, wait_until_indexed
from tests.benchmarks.scratch import require_embeddings
from tests.benchmarks.usage import cpu_seconds, pss_mib

MOST_MIB = 640


def measure_idle(hive, report, seconds):
    wait_until_indexed(hive)
    hive.owner.call("brain.search", **query(0))
    require_embeddings(hive)
    time.sleep(seconds)  # The work of starting is not idling.
    before, started = cpu_seconds(hive.processes()), time.perf_counter()
    time.sleep(6 * seconds)
    share = (cpu_seconds(hive.processes()) - before) / (time.perf_counter() - started)
    report.figure("Idle memory after one search (PSS)", pss_mib(hive.processes()), "MiB", at_most=MOST_MIB)
    report.figure("Idle CPU", share * 100, "% of a core", at_most=1)
