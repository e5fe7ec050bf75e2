from playwright.sync_api import expect

from tests.fakes.recording_server import Reply
from tests.fakes.scripted_model import use
from tests.support.api import unique
from tests.support.browser import PHONE, fill, press


def test_a_feed_is_followed_read_paused_and_undone(page, owner, receiver, model, tmp_path):
    word = unique("word").replace("-", "")
    feed = f"<rss version='2.0'><channel><item><guid>1</guid><title>{word}</title></item></channel></rss>"
    receiver.answer = lambda request: Reply(feed if request.path == "/feed" else unique("page"))
    page.goto("/brain/sources")
    fill(page, Folder=str(tmp_path / "missing"), Page_or_document_address=f"{receiver.url}/page")
    press(page, "Watch")
    expect(page.get_by_role("alert")).to_contain_text("cannot be opened")
    press(page, "Fetch")
    expect(page.get_by_role("region", name="Fed documents")).to_be_visible()
    fill(page, RSS_or_Atom_address=f"{receiver.url}/feed")
    press(page, "Follow")
    card = page.get_by_role("region", name=receiver.host)
    expect(card).to_contain_text("1 new, 0 updated")
    receiver.answer = lambda _: Reply("", 503)
    press(card, "Sync now")
    expect(card).to_contain_text("Needs attention")
    press(card, "Pause")
    expect(card).to_contain_text("Paused")

    model.script = lambda prompt: "Done" if prompt.results else use("brain_search", query=word)
    run = owner.call("subagents.spawn", task="Look it up", agent=owner.new_agent(model.url))["jobId"]
    owner.job(run, "done")
    page.set_viewport_size(PHONE)
    card.get_by_role("link", name="1 new").click()
    expect(page.get_by_role("link", name=word)).to_contain_text("Untrusted")
    press(page, "Mark read")
    expect(page.get_by_text("Nothing new")).to_be_visible()
    page.get_by_role("link", name="Undo…").click()
    expect(page.get_by_text("removes 1 note and 0 earlier versions")).to_be_visible()
    press(page, "Undo this source")
    expect(page.get_by_role("heading", name="is undone")).to_be_visible()
    expect(page.locator(f"a[href='/runs/{run}']")).to_be_visible()
    assert owner.call("brain.search", query=word)["hits"] == []
