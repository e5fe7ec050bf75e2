"""Links between notes."""

from pathlib import Path

import pytest

from tests.support.api import eventually, refused, unique

REAL_VAULT = Path("/work/shared/data/vault")


def save(caller, title, text=None):
    return caller.call("brain.save", title=title, text=text or unique("words"))["id"]


def leads(caller, id):
    return {link["target"]: link["id"] for link in caller.call("brain.links", id=id)["outgoing"]}


def backlinks(caller, id):
    return [link["id"] for link in caller.call("brain.links", id=id)["backlinks"]]


def dangling(caller, limit=200):
    links, page = [], {"next": None}
    while page := caller.call("brain.danglingLinks", limit=limit, after=page["next"]):
        links += page["links"]
        if not page["next"]:
            return links


@pytest.mark.parametrize(
    "written",
    [
        "[[{}]]",
        "[[ {} |label]]",
        "[[{}#A `heading`|label]]",
        "[[{}#^block]]",
        "![[{}]]",
        "[[{}.MD]]",
        "| a |\n|---|\n| [[{}\\|label]] |",
        "> [!tip]\n> - item\n>     - **[[{}]]**",
        "Text[^1]\n\n[^1]: [[{}]]",
        "[label](<./{}.md#heading>)",
    ],
)
def test_every_spelling_of_a_link_leads_to_the_note(owner, written):
    title = unique("Café plan")
    source = save(owner, unique("source"), written.format(title.upper()))
    assert list(leads(owner, source).values()) == [None]
    target = save(owner, title)
    assert list(leads(owner, source).values()) == [target]
    assert backlinks(owner, target) == [source]


def test_code_attachments_and_web_pages_are_not_links(owner):
    text = (
        "`[[inline]]` \\[[escaped]]\n\n```\n[[fenced]]\n```\n\n    [[indented]]\n\n> ~~~\n> [x](quoted.md)\n> ~~~\n\n"
        "![[photo.PNG|200]] [web](https://example.com/a.md) [page](/about) [[#Heading]] [[1]](https://example.com)\n"
        "[[Missing.js]] [gone](Not%20here.md)"
    )
    id = save(owner, unique("source"), text)
    assert leads(owner, id) == {"Missing.js": None, "Not here.md": None}
    assert [link["target"] for link in dangling(owner) if link["id"] == id] == ["Missing.js", "Not here.md"]


def test_a_private_note_shows_to_nobody_else_and_captures_nothing(owner):
    mine, other = (owner.new_app("brain-read", "brain-write") for _ in range(2))
    title, hub_title = unique("Payroll"), unique("Hub")
    hub = save(owner, hub_title, f"See [[{title}]]")
    private = save(mine, title, f"From [[{hub_title}]]")
    assert (leads(mine, hub), backlinks(mine, hub)) == ({title: private}, [private])
    assert (leads(other, hub), backlinks(other, hub)) == ({title: None}, [])
    assert title in [link["target"] for link in dangling(other)]
    refused(other.attempt("brain.links", id=private), 404)
    shared = save(owner, title)
    assert leads(mine, hub) == leads(owner, hub) == {title: shared}
    owner.call("brain.delete", id=shared)
    assert leads(other, hub) == {title: None}
