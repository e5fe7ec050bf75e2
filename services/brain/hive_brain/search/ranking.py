"""Ranks notes: BM25 over sections, plus how much of the query their best excerpt holds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import orjson
from tantivy import DocAddress, Occur, Query, Searcher

from hive_brain.search.keyword_index import SCHEMA
from hive_brain.search.terms import LANGUAGES, query_terms

_FEWEST_CANDIDATES = 20
_MOST_WORDS = 64
"""A pasted page is searched by its rarest words."""


@dataclass(frozen=True)
class Match:
    revision: int
    score: float
    excerpt: str


@dataclass(frozen=True)
class _Word:
    stems: Sequence[str]
    weight: float


def rank(searcher: Searcher, query: str, spaces: Sequence[str] | None, tags: Sequence[str], limit: int) -> list[Match]:
    """The best notes that lie in one of `spaces` and have all of `tags`."""
    view = _View(searcher, spaces, tags)
    words = sorted(view.words(query), key=lambda word: -word.weight)[:_MOST_WORDS]
    if not words:
        return []
    matches = []
    for revision, (score, address) in view.best_sections(words, max(limit, _FEWEST_CANDIDATES)).items():
        closeness, excerpt = _best_excerpt(words, *orjson.loads(searcher.doc(address)["passages"][0]))
        matches.append(Match(revision, score + closeness, excerpt))
    return sorted(matches, key=lambda match: -match.score)[:limit]


class _View:
    """The part of the index that one search covers.

    A word's weight comes from this part alone. Otherwise a score would tell how many hidden notes hold the word.
    """

    def __init__(self, searcher: Searcher, spaces: Sequence[str] | None, tags: Sequence[str]) -> None:
        self._searcher = searcher
        by_language = {language: searcher.doc_freq("language", language) for language in LANGUAGES}
        self._languages = [language for language, sections in by_language.items() if sections]
        self._all_sections = sum(by_language.values())  # As tantivy counts them: with the deleted ones.
        filters = [_term("tag", tag) for tag in tags]
        if spaces and sum(searcher.doc_freq("space", space) for space in spaces) < self._all_sections:
            filters.append(_any([_term("space", space) for space in spaces]))
        self._filters = [(Occur.Must, Query.const_score_query(one, 0)) for one in filters]
        self._sections = self._count(Query.all_query()) if filters else self._all_sections

    def words(self, query: str) -> list[_Word]:
        words = []
        for stems in query_terms(query, self._languages):
            known = {stem: count for stem in stems if (count := self._searcher.doc_freq("terms", stem))}
            if len(known) > 1 or (known and self._filters):
                holding = self._count(_any([_term("terms", stem) for stem in known]))
            else:
                holding = sum(known.values())
            if holding:
                words.append(_Word(list(known), _rarity(holding, self._sections)))
        return words

    def best_sections(self, words: list[_Word], notes: int) -> dict[int, tuple[float, DocAddress]]:
        """The best section of each of the best notes, by revision."""
        query = self._within(_any([self._weighted(word) for word in words]))
        best: dict[int, tuple[float, DocAddress]] = {}
        remaining = query
        while True:
            hits = self._searcher.search(remaining, notes * 2, count=False).hits
            revisions = self._searcher.fast_field_values("revision", [address for _, address in hits])
            for revision, hit in zip(revisions, hits, strict=True):
                best.setdefault(int(revision or 0), hit)
                if len(best) == notes:
                    return best
            if len(hits) < notes * 2:
                return best
            # A few long notes filled the page.
            remaining = query.and_must_not_match(Query.term_set_query(SCHEMA, "revision", list(best)))

    def _weighted(self, word: _Word) -> Query:
        """Swaps the weight that tantivy gives each stem for the word's."""
        stems = [
            Query.boost_query(
                _term("terms", stem), word.weight / _rarity(self._searcher.doc_freq("terms", stem), self._all_sections)
            )
            for stem in word.stems
        ]
        return stems[0] if len(stems) == 1 else Query.disjunction_max_query(stems)

    def _within(self, query: Query) -> Query:
        return Query.boolean_query([(Occur.Must, query), *self._filters]) if self._filters else query

    def _count(self, query: Query) -> int:
        return int(self._searcher.search(self._within(query), 1).count)  # type: ignore[attr-defined]


def _best_excerpt(words: list[_Word], title_terms: str, passages: list[list[str]]) -> tuple[float, str]:
    """The two neighbouring passages that hold most of the query, and the weight that they and the title hold."""
    pairs = [0.0] * max(len(passages) - 1, 1)
    in_title = 0.0
    for word in words:
        needles = [f" {stem} " for stem in word.stems]
        if any(needle in title_terms for needle in needles):
            in_title += word.weight
            weight = word.weight / 1000  # Already counted, but it still steers the excerpt.
        else:
            weight = word.weight
        holders = [at for needle in needles for at, (_, terms) in enumerate(passages) if needle in terms]
        for start in {start for at in holders for start in (at - 1, at) if 0 <= start < len(pairs)}:
            pairs[start] += weight
    start = pairs.index(max(pairs))
    return in_title + pairs[start], "".join(text for text, _ in passages[start : start + 2]).strip()


def _rarity(holding: int, sections: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (sections - holding + 0.5) / (holding + 0.5))


def _term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq" if field == "terms" else "basic")


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
