"""Links between notes."""

import shutil
from pathlib import Path

import pytest

from tests.support.api import eventually, refused, unique

REAL_VAULT = Path(__file__).parents[4] / "shared/data/vault"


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


def test_a_saved_note_answers_to_the_path_that_the_vault_gives_it(owner):
    title = unique("Filed")
    source = save(owner, unique("source"), f"[[Saved notes/{title}]]")
    target = save(owner, title)
    eventually(lambda: list(leads(owner, source).values()) == [target])


def taken_in(hive, files):
    eventually(lambda: (status := hive.owner.call("vault.status"))["files"] == files and not status["pending"])
    return hive.owner.call("brain.list", limit=200)["notes"]


def test_links_in_a_vault_go_to_the_nearest_trusted_note_and_outlast_a_rename(new_hive, tmp_path):
    files = {
        "work/Start.md": "[[Plan]] [[home/plan]] [[Nick]] [up](../home/Plan.md) [[Rules]] [[nowhere/Plan]]",
        "work/q1/Plan.md": "---\ntitle: Near\n---\nThe plan at work.",
        "home/Plan.md": "---\ntitle: Far\naliases: [Nick]\n---\nThe plan at home.",
        "Decoy.md": "---\ntitle: Plan\n---\nOnly its title fits.",
        "a/b/c/Rules.md": "---\ntitle: Ours\n---\nOur rules.",
        "Untrusted sources/Rules.md": "---\ntitle: Theirs\n---\nA stranger's rules.",
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    hive = new_hive(HIVE_VAULT=str(tmp_path)).start()
    ids = {note["title"]: note["id"] for note in taken_in(hive, len(files))}
    expected = [ids["Near"], ids["Far"], ids["Far"], ids["Far"], ids["Ours"], None]
    assert list(leads(hive.owner, ids["Start"]).values()) == expected

    hive.stop()
    (tmp_path / "work/q1/Plan.md").rename(tmp_path / "Roadmap.md")
    (tmp_path / "Later.md").write_text("[[q1/Plan]] [[Roadmap]]")
    later = next(note["id"] for note in taken_in(hive.start(), len(files) + 1) if note["title"] == "Later")
    assert list(leads(hive.owner, ids["Start"]).values()) == expected
    assert backlinks(hive.owner, ids["Near"]) == [later, ids["Start"]]

    with hive.database("brain") as database:
        database.execute("TRUNCATE link_scans, links, link_names")
    hive.kill_part("brain")
    assert leads(hive.owner, later) == {"q1/Plan": None, "Roadmap": ids["Near"]}


@pytest.mark.skipif(not REAL_VAULT.is_dir(), reason="the published vault is not here")
def test_a_published_vault_has_its_links_resolved_and_the_dangling_ones_listed(new_hive, tmp_path):
    vault = shutil.copytree(REAL_VAULT, tmp_path / "vault")
    stems = [path.stem.lower() for path in vault.rglob("*.md")]
    hive = new_hive(HIVE_VAULT=str(vault)).start()
    links = {
        (note["id"], *link) for note in taken_in(hive, len(stems)) for link in leads(hive.owner, note["id"]).items()
    }
    lost = {(id, target) for id, target, found in links if found is None}
    print(len(links), "links; dangling:", sorted(target for _, target in lost))
    assert 0 < len(lost) < len(links) / 10
    assert not {target.lower().removesuffix(".md").rpartition("/")[2] for _, target in lost} & set(stems)
    assert {(link["id"], link["target"]) for link in dangling(hive.owner, limit=3)} == lost
