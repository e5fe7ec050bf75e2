"""One install, measured at each size as its vault grows."""

import itertools
import random
import time

from tests.benchmarks.corpus import Corpus
from tests.benchmarks.indexing import take_in
from tests.benchmarks.load import median_seconds
from tests.benchmarks.scratch import require_embeddings, running_install
from tests.benchmarks.searching import WARM_UP, time_our_searches
from tests.benchmarks.usage import pss_mib

SEARCHES, SAVES = 200, 30


def measure_scale(report, sizes, index_seconds):
    corpus, p50s = Corpus(words=40), {}
    report.note(f"The figures by size use {corpus.describe()}.")
    with running_install() as hive:
        for before, size in itertools.pairwise([0, *sorted(set(sizes))]):
            by_keyword, fully = take_in(hive, corpus, range(before + 1, size + 1), index_seconds)
            label, added = f"{size:,} notes", f"the {size - before:,} new ones"
            report.figure(f"{label}: {added} searchable by keyword", by_keyword, "s")
            if fully:
                report.figure(f"{label}: {added} fully indexed", fully, "s")
            else:
                done = size - hive.owner.call("brain.status")["pending"]
                report.figure(f"{label}: with vectors after {max(index_seconds, by_keyword):.0f} s", done, "notes")
                label += ", still embedding"
            p50s[size] = _measure_calls(hive, report, corpus, size, label), fully
            report.figure(f"{label}: memory (PSS)", pss_mib(hive.processes()), "MiB")
            _measure_restart(hive, report, corpus, label)
    if {2000, 20_000} <= p50s.keys():
        (small, small_done), (large, large_done) = p50s[2000], p50s[20_000]
        if small_done and large_done:
            report.figure("Search p50 through MCP, 20,000 notes to 2,000", large / small, "×", at_most=2)
        else:
            report.note("There is no ratio of 20,000 notes to 2,000, as vectors were missing: raise --index-seconds.")


def _measure_calls(hive, report, corpus, size, label):
    """Gives the search p50 through MCP."""
    numbers = random.Random(size).sample(range(1, size + 1), min(size, 2 * (WARM_UP + SEARCHES)))
    p50, found = time_our_searches(hive, "MCP", corpus, numbers[::2])
    report.figure(f"{label}: search p50, MCP", p50, "ms")
    report.figure(f"{label}: search p50, REST", time_our_searches(hive, "REST", corpus, numbers[1::2])[0], "ms")
    report.figure(f"{label}: searches that found their note", found, "%")

    app, saved = hive.owner.new_app("brain-write"), []

    def save():
        number = 10**9 + size + len(saved)
        saved.append(app.call("brain.save", title=f"Saved {number}", text=" ".join(corpus.sentences(number)))["id"])

    report.figure(f"{label}: save p50, REST", median_seconds(save, SAVES) * 1000, "ms")
    for id in saved:
        app.call("brain.delete", id=id)
    return p50


def _measure_restart(hive, report, corpus, label):
    hive.stop()
    started = time.perf_counter()
    hive.start(wait=False).wait_until_healthy()
    assert hive.owner.call("brain.search", query=corpus.query(1))["hits"], "The first search found nothing."
    seconds = time.perf_counter() - started
    require_embeddings(hive)
    report.figure(f"{label}: warm start to a first search", seconds, "s", at_most=10)
