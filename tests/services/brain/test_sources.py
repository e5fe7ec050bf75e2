import asyncio
from concurrent.futures import ThreadPoolExecutor

from hive_core.home import Home
from hive_core.keys import link_key, read_key, write_private
from hive_core.service.connection import stay_linked
from hive_core.service.runtime import Service
from hive_core.settings import Settings
from tests.support.api import eventually, refused, unique
from tests.support.documents import upload


def item(key, text="words", **more):
    return {"key": key, "title": key, "text": f"{text} of {key}", **more}


def status(owner, id):
    return owner.call("sources.changes", id=id)["source"]


def counts(owner, id):
    return tuple(map(status(owner, id).get, ("items", "new", "updated")))


def notes(owner, id):
    return {change["title"]: change["noteId"] for change in owner.call("sources.changes", id=id)["changes"]}


def test_batches_versions_and_marking_read(hive, owner):
    id = owner.call("sources.add", name=unique("Source"))["id"]
    first = [item("a", date="2020-03-14"), item("b"), item("c")]
    assert owner.call("sources.push", id=id, items=first, after="", cursor="1")["new"] == 3
    ids = notes(owner, id)
    note = owner.call("brain.read", id=ids["a"])
    assert (note["trust"], note["date"][:10]) == ("untrusted", "2020-03-14")
    assert refused(owner.attempt("sources.push", id=id, items=first, after=""), 409, "cursor-moved")["cursor"] == "1"
    refused(owner.attempt("sources.push", id=id, items=[item("a"), item("a")]), 422)
    refused(owner.attempt("sources.push", id=id, items=[item(str(n)) for n in range(201)]), 422)

    owner.call("sources.markRead", id=id, through=owner.call("sources.changes", id=id, limit=2)["through"])
    assert list(notes(owner, id)) == ["c"]
    owner.call("brain.delete", id=ids["b"])
    with hive.database("brain") as db:
        db.execute("UPDATE notes SET trust = 'trusted' WHERE id = %s", [ids["a"]])
    assert owner.call("sources.push", id=id, items=first)["unchanged"] == 3
    assert (counts(owner, id), owner.call("brain.read", id=ids["a"])["trust"]) == ((2, 1, 0), "trusted")

    changed = owner.call("sources.push", id=id, items=[item("a", "other"), item("b", "other")])
    assert changed == {"new": 1, "updated": 1, "unchanged": 0, "cursor": "1"}
    assert (counts(owner, id), owner.call("brain.read", id=ids["a"])["trust"]) == ((3, 2, 1), "untrusted")
    assert owner.call("sources.previewUndo", id=id)["versions"] == 1


def test_the_daily_limit_and_a_pause_keep_the_place(hive, owner):
    id = owner.call("sources.add", name=unique("Source"), dailyLimit=2)["id"]
    owner.call("sources.push", id=id, items=[item("a")], cursor="1")
    batch = {"id": id, "items": [item("a"), item("b"), item("c")], "cursor": "2"}
    assert refused(owner.attempt("sources.push", **batch), 429, "daily-limit")["room"] == 1
    assert status(owner, id)["waitsUntil"]
    with hive.database("brain") as db:
        db.execute("UPDATE sources SET day = day - 1 WHERE id = %s", [id])
    owner.call("sources.update", id=id, paused=True)
    refused(owner.attempt("sources.push", **batch), 409, "source-paused")
    assert (status(owner, id)["cursor"], counts(owner, id)) == ("1", (1, 1, 0))
    owner.call("sources.update", id=id, paused=False)
    assert owner.call("sources.push", **batch)["new"] == 2
    assert status(owner, id)["waitsUntil"] is None


def test_undo_removes_everything_and_names_the_readers(hive, owner):
    id, word = owner.call("sources.add", name=unique("Source"))["id"], unique("word").replace("-", "")
    for text in (word, f"{word} again"):
        owner.call("sources.push", id=id, items=[item("a", text)])
    name, note = unique("Reader"), notes(owner, id)["a"]
    assert owner.new_app("brain-read", name=name).call("brain.search", query=word)["hits"][0]["trust"] == "untrusted"
    preview = owner.call("sources.previewUndo", id=id)
    assert (preview["notes"], preview["versions"], [one["name"] for one in preview["readers"]]) == (1, 1, [name])
    assert owner.call("sources.undo", id=id)["notes"] == 1
    assert owner.call("brain.search", query=word)["hits"] == []
    with hive.database("brain") as db:
        assert db.execute("SELECT 1 FROM versions WHERE note_id = %s", [note]).fetchall() == []
    assert owner.call("sources.previewUndo", id=id)["readers"] == preview["readers"]
    refused(owner.attempt("sources.push", id=id, items=[item("a")]), 409, "source-undone")


def test_a_kill_in_a_batch_or_a_feed_loses_and_doubles_nothing(new_hive):
    hive = new_hive().start()
    owner = hive.owner
    id = owner.call("sources.add", name="Batches")["id"]
    owner.call("sources.push", id=id, items=[item("last")], cursor="1")
    batch = {"id": id, "items": [*(item(str(n)) for n in range(50)), item("last", "other")], "cursor": "2"}
    files = [upload(f"{n}.txt", f"file {n}".encode()) for n in range(100)]
    with ThreadPoolExecutor() as pool, hive.database("brain") as db, hive.database("brain") as lock:
        with lock.transaction():  # The batch gets as far as its last item.
            lock.execute("SELECT 1 FROM notes WHERE source_id = %s FOR UPDATE", [id])
            calls = [pool.submit(owner.attempt, "sources.push", **batch)]
            eventually(lambda: db.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall())
            calls.append(pool.submit(owner.attempt, "brain.feed", files=files))
            eventually(lambda: db.execute("SELECT count(*) > 3 FROM notes").fetchone()[0])
            hive.kill_part("brain")
            assert db.execute("SELECT cursor, latest FROM sources WHERE id = %s", [id]).fetchone() == ("1", 1)
        [call.result() for call in calls]
    hive.wait_until_healthy()
    owner.call("sources.push", **batch)
    assert len(owner.call("brain.feed", files=files)["imported"]) == 100
    owner.new_app("brain-write").call("brain.feed", files=[upload("private.txt", b"private")])
    listed = owner.call("sources.list")["sources"]
    assert [(one["kind"], one["items"], one["latest"]) for one in listed] == [("push", 51, 52), ("fed", 100, 100)]
    assert owner.call("brain.status")["notes"] == 152

    owner.call("sources.update", id=listed[1]["id"], paused=True)
    assert "paused" in owner.call("brain.feed", files=[upload("new.txt", b"new")])["failures"][0]["reason"]
    assert owner.call("sources.undo", id=listed[1]["id"])["notes"] == 100
    assert owner.call("brain.feed", files=files[:1])["imported"]
    assert owner.call("brain.status")["notes"] == 53


def test_another_service_delivers_batches_and_is_paused_by_an_undo(new_hive):
    hive = new_hive().start()
    owner = hive.owner
    home, name = Home(hive.home), unique("Inbox")
    key = link_key(read_key(home.private("gateway") / "master.key"), "fixture")
    write_private(home.private("fixture") / "link.key", key)

    async def as_service():
        service = Service("fixture", Settings(home, hive.url, "", None))
        linking = asyncio.create_task(stay_linked(service))
        await asyncio.wait_for(service.linked.wait(), 45)
        assert await service.invoke("sources.place", {"name": name}) == {"cursor": None, "paused": False}
        await service.invoke("sources.deliver", {"name": name, "items": [item("a")], "cursor": "7"})
        [source] = [one for one in owner.call("sources.list")["sources"] if one["name"] == name]
        assert owner.call("sources.undo", id=source["id"])["notes"] == 1
        assert await service.invoke("sources.place", {"name": name}) == {"cursor": "7", "paused": True}
        linking.cancel()

    asyncio.run(as_service())


def test_a_new_date_alone_is_a_change(owner):
    id = owner.call("sources.add", name=unique("Source"))["id"]
    owner.call("sources.push", id=id, items=[item("a", date="2031-03-14")])
    assert owner.call("sources.push", id=id, items=[item("a", date="2031-04-20")])["updated"] == 1
    assert owner.call("brain.read", id=notes(owner, id)["a"])["date"][:10] == "2031-04-20"
