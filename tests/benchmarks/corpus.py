"""Markdown notes of English sentences, and queries for them. The same number always gives the same note."""

import itertools
import json
import random
import re
from functools import cache
from pathlib import Path

from tests.benchmarks import brain

DATA = Path(__file__).parents[3] / "shared" / "data"
_QUERY_WORDS = 4


def rows(path):
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def has_english():
    return all((DATA / name / "corpus.jsonl").exists() for name in ("xquad", "locomo"))


@cache
def _sentences():
    if has_english():
        texts = [row["text"] for row in rows(DATA / "xquad/corpus.jsonl") if row["scope"] == "en"]
        texts += [re.sub(r"(?m)^\w+: ", "", row["text"]) for row in rows(DATA / "locomo/corpus.jsonl")]
    else:
        texts = [brain.note(number)["text"] for number in range(300)]
    found = {one.strip() for text in texts for one in re.split(r"(?<=[.!?])\s+|\n", text)}
    # Brackets and hashes would be links and tags in Markdown.
    return sorted(one for one in found if 8 <= len(one.split()) <= 20 and not re.search(r"[\[\]#]", one))


def title(number):
    return f"n{number:07}"


class Corpus:
    def __init__(self, words):
        """Each note has at least this many words, and fewer than 20 more."""
        self._words = words

    def describe(self):
        source = "English sentences from XQuAD and LoCoMo" if has_english() else f"made-up words, as {DATA} is absent"
        return f"notes of {self._words} to {self._words + 19} words ({source})"

    def sentences(self, number):
        chance, chosen, words = random.Random(number), [], 0
        while words < self._words:
            chosen.append(chance.choice(_sentences()))
            words += len(chosen[-1].split())
        return chosen

    def write(self, folder, numbers):
        for number in numbers:
            sentences = self.sentences(number)
            paragraphs = (" ".join(sentences[start : start + 4]) for start in range(0, len(sentences), 4))
            file = folder / f"part-{number // 1000}" / f"{title(number)}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"---\ntitle: {title(number)}\n---\n\n" + "\n\n".join(paragraphs) + "\n", encoding="utf-8")
        return folder

    def query(self, number):
        """The longest words of the note's first sentences. Other notes share a sentence, but hardly all of them."""
        by_sentence = [sorted(re.findall(r"\w+", one), key=len, reverse=True) for one in self.sentences(number)]
        in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_sentence)))
        return " ".join(itertools.islice(in_turn, _QUERY_WORDS)).lower()
