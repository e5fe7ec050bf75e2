from playwright.sync_api import expect

from tests.fakes.recording_server import HANG_UP, Reply
from tests.fakes.scripted_model import use
from tests.support.api import Api, eventually, held, refused, unique
from tests.support.browser import press


def send(agent, receiver, body):
    return held(agent.attempt("http.request", method="POST", url=receiver.url, body=body))


def card_of(page, call_id):
    return page.locator(f"[data-call='{call_id}']:not([data-over])")


def test_an_approval_appears_live_and_allowing_sends_it_once(page, owner, model, receiver):
    model.script = lambda prompt: (
        "Sent." if prompt.results else use("http_request", method="POST", url=receiver.url, body={"phone": "555 0142"})
    )
    agent, app = owner.new_agent(model.url), owner.new_app("subagents", name="Household")
    page.goto("/needs-you")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()

    job = app.call("subagents.spawn", task="Send the number", agent=agent)["jobId"]
    card = page.get_by_role("article")
    expect(card).to_contain_text(f"{agent}, working for the app Household, asks")
    expect(card.get_by_role("heading")).to_have_text(f"Send a POST request to {receiver.host}")
    expect(card).to_contain_text("An app started this")
    expect(card.locator("dd dd")).to_have_text("555 0142")
    expect(page).to_have_title("(1) Needs You · HivemindOS")
    assert receiver.received == []

    card.get_by_role("button", name="Allow").dblclick()
    expect(card).to_contain_text("Done.")
    expect(page).to_have_title("Needs You · HivemindOS")
    assert app.job(job, "done")["result"] == "Sent."
    assert [request.json() for request in receiver.received] == [{"phone": "555 0142"}]


def test_no_other_allow_button_slides_under_the_pointer(page, owner, receiver):
    agent = owner.as_agent()
    first, second = send(agent, receiver, "first"), send(agent, receiver, "other")
    page.clock.install()
    page.goto("/needs-you")
    allow = card_of(page, second).get_by_role("button", name="Allow")
    place = allow.bounding_box()
    card_of(page, first).get_by_role("button", name="Allow").hover()

    owner.decide(first, "deny")
    expect(page).to_have_title("(1) Needs You · HivemindOS")
    page.clock.run_for(10_000)
    page.mouse.down()
    page.mouse.up()
    assert allow.bounding_box() == place

    # Once the pointer has left, the gap closes, and the button that moved is off for a moment.
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    page.mouse.move(0, 0)
    eventually(lambda: page.clock.run_for(500) or allow.bounding_box() != place)
    assert allow.is_disabled()
    page.clock.resume()
    press(card_of(page, second), "Deny")
    expect(page.get_by_text("Denied.")).to_be_visible()
    assert (owner.call("approvals.get", id=second)["status"], receiver.received) == ("denied", [])


def test_a_long_argument_says_that_it_is_cut_and_can_be_seen_whole(page, owner, receiver):
    deep = "the core"
    for _ in range(90):
        deep = [deep]
    agent = owner.as_agent()
    nested = send(agent, receiver, {"deep": deep, "to": "ann\u202emoc", "none": None})
    send(agent, receiver, "word " * 5000 + "the very end")
    page.goto("/needs-you")
    for shown in ("the core", "ann‹U+202E›moc", "null"):
        expect(card_of(page, nested)).to_contain_text(shown)
    page.get_by_role("link", name="17,012 more characters").click()
    expect(page.get_by_text("the very end")).to_be_visible()


def test_an_unknown_outcome_has_three_resolutions(page, owner, receiver):
    receiver.answer = lambda request: HANG_UP
    agent = owner.as_agent()
    calls = {button: send(agent, receiver, button) for button in ("It happened", "It did not happen", "Send it again")}
    assert {owner.decide(id)["status"] for id in calls.values()} == {"outcome-unknown"}
    receiver.answer = lambda request: Reply("OK")
    page.goto("/needs-you")
    for button, id in calls.items():
        press(card_of(page, id), button)
        expect(card_of(page, id)).to_have_count(0)
    eventually(
        lambda: [owner.call("approvals.get", id=id)["status"] for id in calls.values()] == ["done", "failed", "done"]
    )
    assert [request.body for request in receiver.received] == [*calls, "Send it again"]


def test_the_app_card_and_its_four_buttons(page, hive, ask):
    name, tokens = unique("Codex"), {}
    page.goto("/settings/hosts")
    page.get_by_label("Host").fill("half-typ")
    card = page.get_by_role("dialog", name=f"{name} wants to use HivemindOS")
    for button, status in {
        "Allow": "allowed",
        "Allow for a day": "allowed",
        "Deny": "denied",
        "Decide later in Settings": "pending",
    }.items():
        poll = ask(name, "browser-signed-in", "brain-read", reason="Check my order status")
        expect(card).to_contain_text("Check my order status")
        expect(card.locator("li b")).to_have_text(["Use your signed-in Chrome", "Search your brain"])
        expect(card.get_by_text("Sensitive")).to_have_count(1)
        expect(card.get_by_text("Another app already has access")).to_have_count(1 if tokens else 0)
        if not tokens:
            page.keyboard.type("ed")  # The card took no focus.
        press(card, button)
        expect(card).to_have_count(0)
        answer = poll()
        assert answer["status"] == status
        tokens[button] = Api(hive.url, answer.get("token"))
    expect(page.get_by_label("Host")).to_have_value("half-typed")
    assert tokens["Allow"].call("apps.self")["expiresAt"] is None
    assert tokens["Allow for a day"].call("apps.self")["expiresAt"]

    page.get_by_role("link", name="Apps using HivemindOS").click()
    press(page.locator("#requests"), "Deny")
    expect(page.locator("#requests article")).to_have_count(0)
    assert poll()["status"] == "denied"
    apps = page.locator("#apps article", has_text=name)
    expect(apps.first).to_contain_text("Until you remove it")
    expect(apps.first).to_contain_text("Last used")
    press(apps.first, "Remove")
    expect(apps).to_have_count(1)
    refused(tokens["Allow"].attempt("apps.self"), 401)
