"""Starts a scratch install, measures it, and prints the tables."""

import argparse
import shutil
import tempfile
from pathlib import Path

from tests.benchmarks import brain
from tests.benchmarks.agent_run import measure_agent_run
from tests.benchmarks.calls import measure_empty_call
from tests.benchmarks.commands import measure_commands
from tests.benchmarks.idle import measure_idle
from tests.benchmarks.ratios import measure_peers
from tests.benchmarks.report import Report
from tests.benchmarks.start import measure_cold_start, measure_warm_start
from tests.support.api import Owner
from tests.support.install import Install

PARTS = ("idle", "agent", "commands", "search", "calls", "peers", "save")


def measure_parts(hive, report, parts, seconds):
    """The order matters: idling needs a fresh start, and saving adds to the notes that searching counts."""
    measure_cold_start(hive, report)
    hive.owner = Owner(hive.url, hive.command("hive", "token").stdout.strip())
    if parts & {"idle", "search"}:
        brain.fill(hive, report)
    if "idle" in parts:
        measure_warm_start(hive, report)
        measure_idle(hive, report, seconds)
    if "agent" in parts:
        measure_agent_run(hive, report)
    if "commands" in parts:
        measure_commands(hive, report)
    if "search" in parts:
        brain.measure_search(hive, report, seconds)
    if parts & {"calls", "peers"}:
        measure_empty_call(hive, report, seconds)
    if "peers" in parts:
        measure_peers(hive, report, seconds)
    if "save" in parts:
        brain.measure_save(hive, report, seconds)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="measure only these parts")
    parser.add_argument("--seconds", type=float, default=5, help="how long each load lasts (default: 5)")
    parser.add_argument("--markdown", action="store_true", help="print the tables as Markdown")
    options = parser.parse_args()
    hive, report = Install(Path(tempfile.mkdtemp(prefix="hive-bench-"))), Report()
    hive.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    try:
        measure_parts(hive, report, set(options.only), options.seconds)
    finally:
        print(report.text(options.markdown))
        if hive.process:
            hive.stop()
        shutil.rmtree(hive.folder)


if __name__ == "__main__":
    main()
