"""Searching and saving generated notes, with an app's token."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.calls import FRONTS, through_front
from tests.benchmarks.scratch import require_embeddings
from tests.support.api import eventually

NOTES = 2000
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = random.Random(0).sample(list(map("".join, itertools.product(_SYLLABLES, repeat=3))), 20_000)
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def note(number):
    """200 words, some common and some rare as in real text. The same number always gives the same note."""
    words = random.Random(number).choices(_WORDS, cum_weights=_ZIPF, k=200)
    sentences = (" ".join(words[start : start + 10]).capitalize() + "." for start in range(0, len(words), 10))
    return {"title": f"Note {number}", "text": "\n".join(sentences)}


def query(number):
    """Three words of one of the notes."""
    return {"query": " ".join(note(-1 - number % NOTES)["text"].split()[1:4])}


def fill(hive, report):
    started = time.perf_counter()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: hive.owner.call("brain.save", **note(-1 - number)), range(NOTES)))
    wait_until_indexed(hive)
    require_embeddings(hive)
    report.figure(f"Saving and indexing {NOTES:,} notes", time.perf_counter() - started, "s")


def wait_until_indexed(hive):
    eventually(lambda: hive.owner.call("brain.status")["pending"] == 0, 600, "indexing")


def measure_search(hive, report, seconds):
    app, queries = hive.owner.new_app("brain-read"), list(map(query, range(NOTES)))
    for front in FRONTS:
        speed = through_front(hive, front, app.token, "brain.search", lambda n: queries[n % NOTES], b"excerpt", seconds)
        report.speed(f"`brain.search` over {NOTES:,} notes, {front}", speed)


def measure_save(hive, report, seconds):
    app, text = hive.owner.new_app("brain-write"), note(0)["text"]

    def new_note(number):
        return {"title": f"Saved {number}", "text": f"{number}\n{text}"}

    for front in FRONTS:
        speed = through_front(hive, front, app.token, "brain.save", new_note, b'"id"', seconds)
        report.speed(f"`brain.save`, {front}", speed)
        wait_until_indexed(hive)
