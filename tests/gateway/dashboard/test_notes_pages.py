import pytest
from playwright.sync_api import expect

from tests.support.api import unique
from tests.support.browser import PHONE, fill, press


@pytest.fixture
def word():
    return unique("w").replace("-", "")


def test_writing_editing_restoring_and_superseding(page, word):
    page.goto("/brain/notes")
    page.get_by_role("link", name="Write a note").click()
    fill(page, Title=word, Text="See https://ada:" + "Tr0ub4dor@nas.test", Tags="house, #Bins")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("holds a secret")
    fill(page, Text="The bins go out on **Monday**")
    press(page, "Save")
    expect(page.locator("article strong")).to_have_text("Monday")
    page.get_by_role("link", name="Edit").click()
    fill(page, Text="The bins go out on Friday")
    press(page, "Save")
    page.get_by_role("link", name="Version 2").click()
    expect(page.locator("del")).to_contain_text("Monday")
    expect(page.locator("ins")).to_contain_text("Friday")
    page.go_back()
    page.get_by_role("link", name="Version 1").click()
    press(page, "Restore this version")
    expect(page.locator("article strong")).to_have_text("Monday")
    expect(page.get_by_text("#bins")).to_be_visible()
    press(page, "Stop trusting it")
    press(page, "Trust it")
    expect(page.get_by_text("You wrote or approved this.")).to_be_visible()
    page.get_by_role("link", name="Supersede").click()
    fill(page, Title="No more bins")
    press(page, "Save")
    page.locator("section", has_text="Supersedes").get_by_role("link", name=word).click()
    expect(page.get_by_text("Superseded by No more bins")).to_be_visible()


def test_markdown_runs_and_loads_nothing_and_links_notes(page, owner, word):
    target = owner.call("brain.save", title=word, text="The target")["id"]
    text = f"""[[{word}#Part|the label]] [[Nowhere {word}]] `[[{word}]]` <i id=leak>x</i>
[a](javascript:alert(1)) [b](/sign-out) [c](//example.test) [d](file:///x) ![e](https://example.test/e.png)

| left | right |
|:--|--:|
| {"W" * 200} | 2 |"""
    id = owner.call("brain.save", title="Linking", text=text)["id"]
    page.set_viewport_size(PHONE)
    page.goto(f"/brain/notes/{id}")
    addresses = page.locator("article [href]").evaluate_all("(all) => all.map((one) => one.getAttribute('href'))")
    assert addresses == [f"/brain/notes/{target}", "https://example.test/e.png"]
    assert page.locator("article img, #leak").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("link", name="the label").click()
    expect(page.locator("section", has_text="Backlinks")).to_contain_text("Linking")


def test_dropped_files_are_fed(page, word):
    page.goto("/brain/notes")
    dropped = page.evaluate_handle(
        """(word) => {
            const data = new DataTransfer();
            for (const name of ["a.txt", "b.xyz", "c.md"]) data.items.add(new File([word + name], word + name));
            return data;
        }""",
        word,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(page.get_by_text("Fed 2 files.")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("b.xyz: ")
    expect(page.locator("#notes")).to_contain_text(f"{word}c.md")


def test_search_is_filtered(page, owner, word):
    for type in ("fact", "decision"):
        owner.call("brain.save", title=f"A {type}", text=word, type=type, tags=["a", "b"], date="2031-03-14")
    page.goto("/brain/notes")
    page.get_by_text("Filters", exact=True).click()
    fill(page, Search_the_brain=word, Tags="a, b", After="2031-03-01", Before="2031-04-01")
    for label, choice in {"Type": "decision", "Trust": "trusted", "Superseded notes": "Include"}.items():
        page.get_by_label(label).select_option(choice)
    press(page, "Search")
    expect(page.locator("#notes li b")).to_have_text(["A decision"])


def test_proposals_show_live_and_are_answered(page, hive, owner, word):
    for proposal in owner.call("review.list", limit=200)["proposals"]:
        owner.call("review.reject", id=proposal["id"])
    page.goto("/needs-you")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    app = owner.new_app("brain-write")
    saved = [app.call("brain.save", title=title, text=f"<i>{word}\u202e", shared=True) for title in ("A", "B", "C")]
    cards = [page.locator(f"[data-proposal={one['proposalId']}]") for one in saved]
    expect(page.locator("#waiting")).to_have_text("3")
    expect(cards[0]).to_contain_text(f"<i>{word}‹U+202E›")
    listed = hive.command("hive", "approvals").stdout
    assert saved[0]["proposalId"] in listed and f"{word}\\u202e" in listed
    press(cards[0], "Accept")
    expect(page.locator("#waiting")).to_have_text("2")
    page.goto("/")
    page.get_by_role("link", name="2 notes proposed").click()
    press(cards[1], "Reject")
    cards[2].get_by_text("Edit it first").click()
    fill(cards[2], Text="In my words")
    press(cards[2], "Accept with changes")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    notes = [owner.call("brain.read", id=one["id"]) for one in saved]
    assert [note["trust"] for note in notes] == ["trusted", "unreviewed", "trusted"]
    assert notes[2]["text"] == "In my words"
