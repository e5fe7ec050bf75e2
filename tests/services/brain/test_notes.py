import pytest

from tests.support.api import eventually, held, ok, refused, unique
from tests.support.documents import upload


def found(caller, query):
    return {hit["id"]: hit for hit in caller.call("brain.search", query=query)["hits"]}


def rare_word():
    return unique("w").replace("-", "")


def test_a_note_goes_through_its_resource_routes(owner):
    word = rare_word()
    id = ok(owner.post("/api/notes", json={"title": " Two\nlines ", "text": word, "tags": ["#Home", "home"]}))["id"]
    note = ok(owner.get(f"/api/notes/{id}"))
    assert (note["title"], note["text"], note["tags"], note["trust"]) == ("Two lines", word, ["home"], "trusted")
    assert [hit["id"] for hit in ok(owner.get("/api/notes/search", params={"query": word}))["hits"]] == [id]
    notes = ok(owner.get("/api/notes/status"))["notes"]

    ok(owner.delete(f"/api/notes/{id}"))
    refused(owner.get(f"/api/notes/{id}"), 404)
    assert found(owner, word) == {}
    eventually(lambda: owner.call("brain.status").items() >= {"notes": notes - 1, "pending": 0}.items())


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("2031-03-14", "2031-03-14T00:00:00Z"),
        ("2031-03-14 09:30", "2031-03-14T09:30:00Z"),
        ("2031-03-14T09:30:00+01:00", "2031-03-14T08:30:00Z"),
    ],
)
def test_dates_are_iso_dates_or_times(owner, given, stored):
    id = owner.call("brain.save", title="Dated", text="x", date=given)["id"]
    assert owner.call("brain.read", id=id)["date"] == stored


@pytest.mark.parametrize(
    ("arguments", "named"),
    [({"date": "01/02/2031"}, "ISO"), ({"date": 2031}, "ISO"), ({"title": " "}, "blank"), ({"text": "a\0b"}, "NUL")],
)
def test_bad_input_is_refused_with_its_cause(owner, arguments, named):
    assert named in refused(owner.attempt("brain.save", **{"title": "t", "text": "x"} | arguments), 422)["detail"]


def test_a_long_note_is_read_whole_or_in_pages(owner):
    text = "Grüße 😀 東京. " * 5000
    id = owner.call("brain.save", title="Long", text=text)["id"]
    assert owner.call("brain.read", id=id)["text"] == text
    pages, offset = [], 0
    while offset is not None:
        page = owner.call("brain.read", id=id, offset=offset, length=25_000)
        pages.append(page["text"])
        offset = page["nextOffset"]
    assert (len(pages), "".join(pages)) == (3, text)


def test_the_list_is_paged_newest_first_even_past_a_deleted_note(owner):
    ids = [owner.call("brain.save", title=unique("Note"), text="x")["id"] for _ in range(4)]
    first = owner.call("brain.list", limit=2)
    owner.call("brain.delete", id=first["notes"][-1]["id"])
    refused(owner.attempt("brain.list", before="nonsense"), 422)
    second = owner.call("brain.list", limit=2, before=first["next"])
    assert [note["id"] for note in first["notes"] + second["notes"]] == ids[::-1]


@pytest.mark.parametrize("kind", ["app", "agent"])
def test_a_private_note_shows_to_nobody_else(owner, kind):
    author = owner.new_app("brain-read", "brain-write") if kind == "app" else owner.as_agent()
    other, word = owner.new_app("brain-read", "brain-write"), rare_word()
    notes = other.call("brain.status")["notes"]
    id = author.call("brain.save", title="Mine", text=f"---\ntrust: trusted\n---\n{word}")["id"]

    assert other.call("brain.status")["notes"] == notes
    assert found(other, word) == {}
    assert id not in other.attempt("brain.list").text
    for action, field in (("brain.read", "id"), ("brain.delete", "id")):
        missing = refused(other.attempt(action, **{field: "note_none"}), 404)
        assert refused(other.attempt(action, **{field: id}), 404)["detail"] == missing["detail"]
    assert found(author, word)[id]["trust"] == found(owner, word)[id]["trust"] == "unreviewed"
    author.call("brain.delete", id=id)
    assert found(owner, word) == {}


def test_scores_do_not_tell_which_words_hidden_notes_hold(owner):
    curious, other = owner.new_app("brain-read", "brain-write"), owner.new_app("brain-write")
    used, unused = rare_word(), rare_word()
    id = curious.call("brain.save", title="Probe", text=f"{used} {unused}")["id"]
    for number in range(5):
        other.call("brain.save", title=f"Hidden {number}", text=used)
    assert found(curious, used)[id]["score"] == pytest.approx(found(curious, unused)[id]["score"], abs=0.001)


def test_a_file_fed_by_an_app_stays_its_own(owner):
    first, second = (owner.new_app("brain-read", "brain-write") for _ in range(2))
    word = rare_word()
    ids = [
        app.call("brain.feed", files=[upload("a.txt", word.encode())])["imported"][0]["id"] for app in (first, second)
    ]
    assert [list(found(app, word)) for app in (first, second)] == [[ids[0]], [ids[1]]]
    assert ids[0] != ids[1]


def test_reading_and_writing_are_separate_grants(owner):
    assert refused(owner.new_app("brain-write").attempt("brain.list"), 403)["capability"] == "brain-read"
    assert refused(owner.new_app("brain-read").attempt("brain.feed", files=[]), 403)["capability"] == "brain-write"


@pytest.mark.parametrize("action", ["brain.search", "brain.read", "brain.list"])
def test_an_agent_carries_the_labels_of_the_notes_it_saw(owner, receiver, action):
    agent, trusted, word = owner.as_agent(), rare_word(), rare_word()
    owner.call("policy.set", action="http.request", policy="auto", agentId=agent.id)
    owner.call("brain.save", title="Mine", text=trusted)
    id = owner.call("brain.feed", files=[upload("page.txt", word.encode())])["imported"][0]["id"]

    def reason_to_wait():
        approval = held(agent.attempt("http.request", method="POST", url=receiver.url))
        [card] = [card for card in owner.pending() if card["id"] == approval]
        owner.decide(approval, "deny")
        return card["reason"]

    assert found(agent, trusted)
    reason = reason_to_wait()
    assert "your notes" in reason and "untrusted" not in reason
    agent.call(action, **{"brain.search": {"query": word}, "brain.read": {"id": id}, "brain.list": {}}[action])
    assert "untrusted" in reason_to_wait()
