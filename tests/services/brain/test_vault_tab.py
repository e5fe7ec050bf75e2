"""The Vault tab, on an install with the default vault."""

from playwright.sync_api import expect

from tests.support.api import eventually
from tests.support.browser import chromium, owner_page


def test_the_tab_names_faults_and_restores_an_emptied_vault(new_hive):
    hive = new_hive().start()
    for title in ("One", "Two"):
        hive.owner.call("brain.save", title=title, text=f"Note {title}")
    files = [hive.home / "vault" / "Saved notes" / name for name in ("One.md", "Two.md")]
    eventually(lambda: all(file.exists() for file in files))
    with chromium() as browser, owner_page(browser, hive) as page:
        page.goto("/brain/vault")
        expect(page.get_by_text("Up to date")).to_be_visible()

        (hive.home / "vault" / "<b>old.md").write_bytes("café".encode("latin-1"))
        for file in files:
            file.unlink()
        expect(page.get_by_text("<b>old.md")).to_be_visible()
        expect(page.get_by_text("vanished together")).to_be_visible()

        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Keep the notes").click()
        eventually(lambda: all(file.exists() for file in files))
        expect(page.get_by_text("vanished together")).to_be_hidden()
        assert page.errors == []
