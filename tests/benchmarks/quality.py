"""How well `brain.search` ranks on public data sets, beside plain BM25."""

import json
import math
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.brain import wait_until_indexed
from tests.benchmarks.corpus import DATA, has_english, rows
from tests.benchmarks.scratch import require_embeddings, running_install

LOCOMO_TARGETS = {"nDCG@10": 0.86, "recall@10": 0.96}


def measure_quality(report):
    if not has_english():
        report.note(f"Search quality was not measured: it needs the folders locomo and xquad in {DATA}.")
        return
    with running_install() as hive:
        for name in ("locomo", "xquad"):
            documents, queries = _save(hive, DATA / name), rows(DATA / name / "queries.jsonl")
            relevant, bm25 = _relevant(DATA / name), json.loads((DATA / name / "bm25.json").read_text())
            if name == "locomo":
                _show(report, "LoCoMo", _scores(hive, queries, documents, relevant), bm25["all"], LOCOMO_TARGETS)
                continue
            for language, baseline in bm25["by_category"].items():
                scores = _scores(hive, [one for one in queries if one["scope"] == language], documents, relevant)
                _show(report, f"XQuAD {language}", scores, baseline, {})


def _save(hive, folder):
    """Gives each note's id in the data set. An untitled document gets a title without words."""
    documents = {}
    for row in rows(folder / "corpus.jsonl"):
        note = {"title": row["title"] or "-", "text": row["text"], "date": row.get("date") or None}
        documents[hive.owner.call("brain.save", **note, tags=[row["scope"]])["id"]] = row["id"]
    wait_until_indexed(hive)
    require_embeddings(hive)
    return documents


def _relevant(folder):
    relevant = defaultdict(set)
    for query, document in map(str.split, (folder / "qrels.tsv").read_text().splitlines()[1:]):
        relevant[query].add(document)
    return relevant


def _scores(hive, queries, documents, relevant):
    def score(query):
        hits = hive.owner.call("brain.search", query=query["text"], tags=[query["scope"]], limit=10)["hits"]
        wanted = relevant[query["id"]]
        ranks = [rank for rank, hit in enumerate(hits) if documents[hit["id"]] in wanted]
        return _gain(ranks) / _gain(range(min(10, len(wanted)))), len(ranks) / len(wanted)

    with ThreadPoolExecutor(2) as pool:
        ndcg, recall = map(statistics.fmean, zip(*pool.map(score, queries), strict=True))
    return {"nDCG@10": ndcg, "recall@10": recall}


def _gain(ranks):
    return sum(1 / math.log2(rank + 2) for rank in ranks)


def _show(report, name, scores, bm25, targets):
    for metric, value in scores.items():
        baseline = bm25[metric.lower()]
        # Rounded as the baseline is, so that an equal result counts as equal.
        figure = f"{name}, {metric} (BM25: {baseline:.4f})"
        report.figure(figure, round(value, 4), "score", at_least=targets.get(metric, baseline))
