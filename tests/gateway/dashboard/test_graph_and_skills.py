"""The Graph and Skills tabs."""

import zipfile

from playwright.sync_api import expect

from tests.support.api import unique
from tests.support.browser import press


def test_the_graph_is_walked_by_clicking(page, owner):
    hub, spoke, missing = unique("Hub"), unique("<b>Spoke"), unique("Missing")
    owner.call("brain.save", title=spoke, text=spoke)
    owner.call("brain.save", title=hub, text=f"[[{spoke}]] [[{missing}]]")
    page.goto("/brain/graph")
    expect(page.get_by_role("heading", name="Dangling links")).to_be_visible()
    while not page.locator("#dangling").get_by_text(missing).count():
        page.goto("/brain/graph" + page.get_by_role("link", name="More", exact=True).get_attribute("href"))
    page.get_by_label("Find a note or node").fill(hub)
    press(page, "Find")
    expect(page.locator("#matches a")).to_have_count(1)
    page.locator("#matches a").click()
    page.locator("svg.wide a", has_text=spoke).click()
    expect(page.get_by_role("heading", name=spoke)).to_be_visible()
    page.set_viewport_size({"width": 375, "height": 700})
    page.locator("svg.narrow a", has_text=hub).click()
    expect(page.get_by_role("heading", name=hub)).to_be_visible()


def test_a_skill_is_installed_read_enabled_and_removed(page, owner, tmp_path):
    name, agent = unique("verse").lower().replace("_", "-"), owner.new_agent()
    with zipfile.ZipFile(tmp_path / "skill.zip", "w") as archive:
        archive.writestr(f"{name}/SKILL.md", f"---\nname: {name}\ndescription: Verse.\n---\n<b>Rhyme</b>")
    page.goto("/brain/skills")
    press(page, "Install")
    expect(page.get_by_role("alert")).to_contain_text("Choose a zip")
    page.get_by_label("Zip").set_input_files(tmp_path / "skill.zip")
    press(page, "Install")
    card = page.locator(f"#skill-{name}")
    press(card.locator(f"[id='skill-{name}/{agent}']"), "Enable")
    expect(card.get_by_text("Enabled")).to_be_visible()
    (skill,) = (one for one in owner.call("skills.list")["skills"] if one["name"] == name)
    assert skill["agents"] == [agent]
    expect(card).to_contain_text(skill["hash"])
    card.get_by_text("1 file").click()
    card.get_by_role("link", name="SKILL.md").click()
    expect(page.get_by_text("<b>Rhyme</b>")).to_be_visible()
    page.goto("/brain/skills")
    press(card, "Remove")
    expect(card).to_have_count(0)
