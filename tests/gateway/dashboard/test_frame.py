from playwright.sync_api import expect

from tests.fakes.recording_server import RecordingServer, Reply
from tests.support.browser import PASSWORD, fill, owner_page, press


def test_sign_in_by_link_then_by_password(page, owner):
    page.context.clear_cookies()
    page.goto(owner.call("owner.signInLink")["url"])
    fill(page, Password=PASSWORD)
    press(page, "Save and sign in")
    expect(page.get_by_role("heading", level=1)).to_have_text("Home")
    other = page.context.new_page()
    other.goto("/runs")
    page.goto("/settings/account")
    press(page, "Sign out")
    for tab in (page, other):
        expect(tab.get_by_role("heading", level=1)).to_have_text("Sign in")
    fill(other, Password="not the password")
    press(other, "Sign in")
    expect(other.get_by_role("alert")).to_have_text("That is not the password.")
    fill(other, Password=PASSWORD)
    press(other, "Sign in")
    expect(other.get_by_role("heading", level=1)).to_have_text("Runs")
    page.errors[:] = [error for error in page.errors if "status of 401" not in error]


def test_the_theme_follows_the_system_until_it_is_switched(page):
    def is_dark():
        return page.evaluate("getComputedStyle(document.querySelector('h1')).color.match(/\\d+/)[0] > 128")

    page.emulate_media(color_scheme="dark")
    page.goto("/")
    assert is_dark()
    press(page, "Switch between light and dark")
    page.goto("/docs")
    assert not is_dark()


def test_many_tabs_share_one_stream_and_outlive_the_one_that_holds_it(page, ask):
    tabs = [page.context.new_page() for _ in range(8)]
    for tab in tabs:
        tab.goto("/settings/account")
    tabs.pop().close()
    ask("Many tabs")
    for tab in tabs:
        expect(tab).to_have_title("(1) Account · HivemindOS")


def test_looking_at_pages_is_not_recorded(page, owner):
    def recorded():
        return [call["id"] for call in owner.call("activity.list", limit=200)["calls"] if call["via"] == "dashboard"]

    before = recorded()
    for path in ("/", "/activity", "/activity?status=x", "/brain/notes?query=x", "/agents", "/settings/models"):
        page.goto(path)
    assert set(recorded()) <= set(before)


def test_a_page_on_another_origin_or_a_rebound_name_gets_nothing(page, hive, owner):
    calls = """async (url) => {
        await fetch(url + "/do/network.allow", {method: "POST", mode: "no-cors", credentials: "include",
            body: new URLSearchParams({host: "smuggled.test"})}).catch(() => {});
        const stream = new EventSource(url + "/live/events", {withCredentials: true});
        return new Promise((heard) => (stream.onmessage = stream.onerror = (event) => heard(event.type)));
    }"""
    with RecordingServer(lambda request: Reply("Another site")) as other:
        page.goto(other.url)  # Another port of the same host, so the browser does attach the cookie.
        assert page.evaluate(calls, hive.url) == "error"
    assert page.goto(f"http://rebound.test:{hive.port}/sign-in").status == 403
    assert page.evaluate(calls, "") == "error"
    assert "smuggled.test" not in owner.call("network.list")["hosts"]
    page.errors.clear()


def test_first_steps_tick_themselves_off_and_the_page_outlives_outages(browser, new_hive):
    hive = new_hive().start()
    with owner_page(browser, hive) as page:
        page.goto("/")
        expect(page.get_by_text("0 of 4 done")).to_be_visible()
        hive.owner.new_agent()
        expect(page.get_by_text("2 of 4 done")).to_be_visible()

        launcher = hive.processes()[0]
        launcher.suspend()  # So that what is killed stays down.
        try:
            hive.kill_part("work")
            expect(page.locator("#running")).to_contain_text("The work service is not running")
            expect(page.locator("#health")).to_contain_text("work: It is not running.")
            page.reload()
            expect(page.get_by_text("Nothing needs you")).to_be_visible()
            hive.kill_part("gateway")
            expect(page.get_by_text("Reconnecting")).to_be_visible()
        finally:
            launcher.resume()
        expect(page.get_by_text("Every part is ready")).to_be_visible()
        expect(page.get_by_text("Reconnecting")).to_be_hidden()

        hive.wait_until_healthy()
        hive.owner.call("brain.save", title="Bins", text="Paper on Monday.")
        expect(page.get_by_text("3 of 4 done")).to_be_visible()
        hive.owner.new_app("brain-read")
        expect(page.get_by_text("First steps")).to_have_count(0)
