"""The brain beside basic-memory, on the same notes and the same queries."""

import random
import tempfile
from pathlib import Path

from tests.benchmarks.corpus import Corpus
from tests.benchmarks.indexing import take_in
from tests.benchmarks.peers.basic_memory import NAME, measure_basic_memory
from tests.benchmarks.peers.programs import PeerMissing
from tests.benchmarks.scratch import running_install
from tests.benchmarks.searching import WARM_UP, time_our_searches

SEARCHES = 100


def measure_memory_peer(report, count):
    corpus, notes = Corpus(words=150), range(1, count + 1)
    searched = random.Random(0).sample(notes, min(count, WARM_UP + SEARCHES))
    report.note(f"The comparison with basic-memory uses {count:,} {corpus.describe()}.")

    def show(name, by_keyword, fully, p50, found):
        report.figure(f"{name}, {count:,} notes: searchable by keyword", by_keyword, "s")
        report.figure(f"{name}, {count:,} notes: fully indexed", fully, "s")
        report.figure(f"{name}, {count:,} notes: hybrid search p50, MCP", p50, "ms")
        report.figure(f"{name}, {count:,} notes: searches that found their note", found, "%")
        return by_keyword, fully, p50

    with running_install() as hive:
        ours = show("HivemindOS", *take_in(hive, corpus, notes), *time_our_searches(hive, "MCP", corpus, searched))
    try:
        with tempfile.TemporaryDirectory(prefix="hive-bench-") as folder:
            theirs = show(NAME, *measure_basic_memory(Path(folder), corpus, notes, searched))
    except PeerMissing as reason:
        report.note(f"basic-memory was not measured: {reason}.")
        return
    report.figure("Searchable by keyword, sooner than basic-memory", theirs[0] / ours[0], "×", at_least=50)
    report.figure("Fully indexed, sooner than basic-memory", theirs[1] / ours[1], "×", at_least=5)
    report.figure("Hybrid search p50, to basic-memory's", ours[2] / theirs[2], "×", at_most=0.1)
