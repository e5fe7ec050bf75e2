import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.api import unique

LOCOMO = Path(__file__).parents[4] / "shared" / "data" / "locomo"


class Shelf:
    """Notes under a tag of their own, apart from those of other tests."""

    def __init__(self, owner):
        self.owner, self.tag = owner, unique("shelf")

    def save(self, text, title="Note", tags=()):
        return self.owner.call("brain.save", title=title, text=text, tags=[self.tag, *tags])["id"]

    def hits(self, query, tags=(), **options):
        return self.owner.call("brain.search", query=query, tags=[self.tag, *tags], **options)["hits"]

    def ids(self, query, **options):
        return [hit["id"] for hit in self.hits(query, **options)]


@pytest.fixture
def shelf(owner):
    return Shelf(owner)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("She was running the boilers", "RUN boiler"),
        ("Crème brûlée in Łódź", "creme"),
        ("Creme brulee in Lodz", "ŁÓDŹ"),
        ("Die Straße", "STRASSE"),
        ("Wir haben mit den Kindern in dem Garten gespielt", "Kinder"),
        ("Мы были в городе и на реке, но не с ними", "город"),
        ("Η οδός Αθηνάς", "ΟΔΟΣ"),
        ("我们明天在北京开会讨论预算", "北京"),
        ("我家的猫很可爱", "猫"),
        ("新しいiPhoneを東京で買った", "iphone"),
        ("서울에서 회의가 있습니다", "서울"),
        ("พรุ่งนี้ประชุมที่กรุงเทพ", "ประชุม"),
        ("यह हिन्दी भाषा है", "हिन्दी"),
        ("一" * 259 + "北京" + "一" * 300, "北京"),
        ("To be or not to be", "to be"),
        ("Use C++ and std::vector here", 'title:(std::vector AND "c++ -*'),
        ("Это новый дом, и он не на той улице", "новая"),
        ("A informação que nós temos não está com os vizinhos", "informações"),
        ("A informação que nós temos não está com os vizinhos", "informacao"),
        ("A informacao que nós temos não está com os vizinhos", "informação"),
        ("Elle a été réparée par le technicien dans la cave", "réparer"),
        ("Elle a été réparée par le technicien dans la cave", "reparee"),
    ],
    ids=range(22),
)
def test_words_are_found_in_any_form_and_script(shelf, text, query):
    shelf.save("Something else, 南京的天气")
    id = shelf.save(text)
    assert shelf.ids(query) == [id]


def test_a_long_note_is_one_hit_whose_excerpt_holds_the_match(shelf):
    filler = "The committee met again about the boiler. " * 12_000
    long = shelf.save(f"{filler}The boiler warranty ends on 14 March 2031. {filler}")
    short = shelf.save("A boiler is mentioned once, among many other words that say little.")
    hits = shelf.hits("boiler warranty")
    assert [hit["id"] for hit in hits] == [long, short]
    assert "warranty ends on 14 March 2031" in hits[0]["excerpt"]
    assert len(hits[0]["excerpt"]) < 600
    assert set(shelf.ids("boiler")) == {long, short}


def test_titles_tags_and_limit(shelf):
    both, _ = shelf.save("", "Pears", ["Fruit", "green"]), shelf.save("pears", tags=["fruit"])
    assert shelf.ids("pear", tags=["FRUIT", "green"]) == [both]
    assert (len(shelf.ids("pear")), len(shelf.ids("pear", limit=1))) == (2, 1)


def test_a_note_is_findable_when_its_save_returns(shelf):
    def save_and_find(number):
        return [shelf.save(f"item{number}")] == shelf.ids(f"item{number}")

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(save_and_find, range(36)))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=600))
def test_any_text_can_be_saved_and_searched_for(hive, text):
    shelf = Shelf(hive.owner)
    id = shelf.save(f"needle {text}")
    assert shelf.ids(f"{text} needle") == [id]


@pytest.mark.skipif(not LOCOMO.exists(), reason="needs the LoCoMo data")
def test_ranking_is_level_with_bm25_on_locomo(owner):
    def rows(name):
        return map(json.loads, (LOCOMO / name).read_text().splitlines())

    shelf, relevant, gains = Shelf(owner), {}, []
    ids = {note["id"]: shelf.save(note["text"], note["title"], [note["scope"]]) for note in rows("corpus.jsonl")}
    for line in (LOCOMO / "qrels.tsv").read_text().splitlines()[1:]:
        query, note = line.split()
        relevant.setdefault(query, set()).add(ids[note])
    for query in rows("queries.jsonl"):
        wanted, found = relevant[query["id"]], shelf.ids(query["text"], tags=[query["scope"]])
        best = sum(1 / math.log2(place + 2) for place in range(min(len(wanted), 10)))
        gains.append(sum(1 / math.log2(place + 2) for place, id in enumerate(found) if id in wanted) / best)
    assert sum(gains) / len(gains) >= 0.792
