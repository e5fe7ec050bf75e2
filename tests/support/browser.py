"""The owner's browser: real Chromium, signed in to an install."""

from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support.api import Api
from tests.support.programs import require_program

PASSWORD = "crème brûlée at nine"
PHONE = {"width": 360, "height": 740}
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


def code_in(link):
    return parse_qs(urlsplit(link).query)["code"][0]


def new_code(hive):
    return code_in(hive.owner.call("owner.signInLink")["url"])


def signed_in(hive, password=PASSWORD):
    """A plain HTTP client with the owner's session cookie. Every earlier session ends."""
    client = Api(hive.url)
    assert client.post("/setup", data={"code": new_code(hive), "password": password}).status_code == 303
    return client


@contextmanager
def chromium(*arguments):
    program = require_program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*_OFFLINE, *arguments])


@contextmanager
def owner_page(browser, hive, **options):
    """A signed-in tab that agrees to confirmations. `page.errors` gathers what its console complains of."""
    with browser.new_context(base_url=hive.url, **options) as context:
        context.add_cookies(
            [{"name": name, "value": value, "url": hive.url} for name, value in signed_in(hive).cookies.items()]
        )
        page = context.new_page()
        page.errors = []
        context.on("console", lambda line: line.type in ("error", "warning") and page.errors.append(line.text))
        context.on("weberror", lambda error: page.errors.append(str(error.error)))
        page.on(
            "dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else page.errors.append(dialog.message)
        )
        yield page


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def fill(page, **by_label):
    for label, value in by_label.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(value)
