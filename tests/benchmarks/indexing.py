"""How long a folder of notes takes to become searchable."""

import time

from tests.benchmarks.corpus import title
from tests.benchmarks.scratch import require_embeddings
from tests.benchmarks.usage import wait_until_quiet

PATIENCE = 3600


def seconds_until(check, started, limit=PATIENCE):
    """The time from `started` until `check()` is true, or None once `limit` has passed."""
    while not check():
        if (elapsed := time.perf_counter() - started) > limit:
            return None
        time.sleep(min(1, max(0.02, elapsed / 50)))  # Asking costs the server time, and this errs by 2% at most.
    return time.perf_counter() - started


def take_in(hive, corpus, numbers, index_seconds=PATIENCE):
    """Moves new notes into the vault. Gives the seconds until keywords find them, and until all have vectors."""
    folder = corpus.write(hive.folder / f"from-{numbers[0]}", numbers)
    total = hive.owner.call("brain.status")["notes"] + len(numbers)
    probes = [title(number) for number in (numbers[0], numbers[len(numbers) // 2], numbers[-1])]

    def finds(name):
        return any(hit["title"] == name for hit in hive.owner.call("brain.search", query=name)["hits"])

    started = time.perf_counter()
    folder.rename(hive.vault / folder.name)
    stored = seconds_until(lambda: hive.owner.call("brain.status")["notes"] >= total, started)
    by_keyword = stored and seconds_until(lambda: all(map(finds, probes)), started, stored + 120)
    if by_keyword is None:
        raise RuntimeError(f"The notes did not become searchable:\n{hive.log[-3000:]}")
    fully = seconds_until(lambda: hive.owner.call("brain.status")["pending"] == 0, started, index_seconds)
    require_embeddings(hive)
    if fully:
        wait_until_quiet(hive.processes)
    return by_keyword, fully
