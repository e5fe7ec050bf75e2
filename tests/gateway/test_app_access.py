"""An outside app asks, the owner answers, and the app holds exactly that."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.fakes.scripted_model import use
from tests.support.api import APP_REQUEST, Api, eventually, ok, refused, unique

REQUESTS = "/api/app-access/requests"


class Request:
    def __init__(self, hive, *capabilities, asker=None, **fields):
        self.hive = hive
        body = {"appName": unique("App"), "capabilities": capabilities} | fields
        asked = ok((asker or hive.anonymous).post(REQUESTS, json=body, headers=APP_REQUEST))
        self.id, self.secret = asked["requestId"], asked["pickup"]["secret"]

    def poll(self, secret=None):
        headers = APP_REQUEST | {"x-hivemindos-app-request-secret": secret or self.secret}
        return self.hive.anonymous.get(f"{REQUESTS}/{self.id}", headers=headers)

    def decide(self, decision):
        return self.hive.owner.post(f"{REQUESTS}/{self.id}/decision", json={"decision": decision})

    def card(self):
        return next(
            (one for one in self.hive.owner.call("apps.requests")["requests"] if one["requestId"] == self.id), None
        )


def own(app):
    return ok(app.get("/api/app-access/self"))


def test_an_app_can_see_what_to_ask_for(hive):
    offers = {offer["id"]: offer for offer in ok(hive.anonymous.get(REQUESTS, headers=APP_REQUEST))["capabilities"]}
    browser = {"browser", "browser-signed-in", "browser-page-script", "browser-file-upload", "browser-cloud"}
    assert offers.keys() == browser | {"computer", "brain-read", "brain-write", "subagents", "work"}
    assert offers["browser-signed-in"]["sensitive"] and not offers["brain-read"]["sensitive"]
    assert "brain_search" in [action["tool"] for action in offers["brain-read"]["actions"]]


def test_the_token_is_picked_up_once_and_stored_only_as_a_hash(hive):
    request = Request(hive, "brain-read", "browser-file-upload", reason="To look up orders")
    card = request.card()
    assert (card["reason"], card["sensitive"], card["known"]) == ("To look up orders", True, False)
    assert ok(request.poll()) == {"status": "pending"}
    ok(request.decide("allow"))
    refused(request.poll(secret="a guess"), 404)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: ok(request.poll()), range(8)))
    assert {answer["status"] for answer in answers} == {"allowed"}
    [token] = [answer["token"] for answer in answers if "token" in answer]

    held = ok(hive.anonymous.get("/api/app-access/self", headers={"x-hivemindos-app-token": token}))
    assert (held["capabilities"], held["expiresAt"]) == (["brain-read", "browser-file-upload"], None)
    everything = hive.stored_text() + hive.log
    assert token not in everything and request.secret not in everything and hive.owner.token not in everything


def test_a_denied_app_gets_nothing_and_can_ask_again(hive):
    request = Request(hive, "brain-read", appName=(name := unique("App")))
    ok(request.decide("deny"))
    assert ok(request.poll()) == {"status": "denied"}
    refused(request.decide("allow"), 409, "already-decided")
    assert Request(hive, "brain-read", appName=name).card()


def test_a_request_left_for_later_waits_fifteen_minutes(hive):
    request = Request(hive, "brain-read")
    assert ok(request.decide("later")) == {"status": "pending"}
    card = request.card()
    assert card["later"]
    assert datetime.fromisoformat(card["expiresAt"]) - datetime.fromisoformat(card["createdAt"]) == timedelta(
        minutes=15
    )
    with hive.database("gateway") as db:
        db.execute("UPDATE access_requests SET expires_at = now() WHERE id = %s", [request.id])
    assert ok(request.poll()) == {"status": "expired"}
    assert request.card() is None
    refused(request.decide("allow"), 409, "expired")


def test_a_missing_grant_names_the_capability_and_asking_again_keeps_the_app(hive, owner):
    app = owner.new_app("brain-read", name=(name := unique("App")))
    problem = refused(app.attempt("brain.save", title="A", text="B"), 403)
    assert (problem["needsAccess"], problem["capability"]) == (True, "brain-write")

    again = Request(hive, "brain-write", "brain-read", asker=app, appName="Someone Else")
    assert (again.card()["appName"], again.card()["known"]) == (name, True)
    ok(again.decide("allow-day"))
    app.call("brain.save", title="A", text="B")
    ends = {grant["id"]: grant["expiresAt"] for grant in own(app)["grants"]}
    assert ends["brain-read"] is None, "a day's grant does not shorten one that has no end"
    assert (
        timedelta(hours=23.9) < datetime.fromisoformat(ends["brain-write"]) - datetime.now(UTC) <= timedelta(hours=24)
    )


def test_a_name_is_not_an_identity(hive, owner):
    first = owner.new_app("brain-read", "brain-write", name=(name := unique("Codex")))
    note = first.call("brain.save", title="Mine", text="Private")["id"]
    assert Request(hive, "brain-read", appName=name.lower()).card()["nameTaken"]
    refused(owner.new_app("brain-read", name=name).attempt("brain.read", id=note), 404)


def test_access_for_a_day_runs_out_and_can_be_renewed(new_hive):
    hive = new_hive().start()
    app = hive.owner.new_app("brain-read", "brain-write", decision="allow-day")
    note = app.call("brain.save", title="Mine", text="Private")["id"]
    last_use = own(app)["lastUsedAt"]
    hive.stop()
    hive.start()
    assert hive.owner.call("apps.list")["apps"][0]["lastUsedAt"] == last_use

    with hive.database("gateway") as db:
        db.execute("UPDATE grants SET expires_at = expires_at - interval '24 hours'")
    hive.kill_part("gateway")
    hive.wait_until_healthy()
    refused(app.get("/api/app-access/self"), 401)
    assert hive.owner.call("apps.list")["apps"] == []
    ok(Request(hive, "brain-read", asker=app).decide("allow"))
    assert app.call("brain.read", id=note)["text"] == "Private"
    refused(app.attempt("brain.save", title="A", text="B"), 403, "needs-access")


def test_removal_cuts_off_the_app_its_runs_and_its_open_requests(hive, owner, model, receiver):
    model.script = lambda prompt: use("http_request", method="POST", url=receiver.url)
    app = owner.new_app("subagents")
    job = app.job(app.call("subagents.spawn", task="Send", agent=owner.new_agent(model.url))["jobId"], "waiting")
    open_request = Request(hive, "brain-read", asker=app)

    ok(owner.delete(f"/api/app-access/apps/{own(app)['id']}"))

    refused(app.get("/api/actions"), 401)
    refused(open_request.decide("allow"), 409)
    refused(owner.post(f"/api/approvals/{job['approvalId']}", json={"decision": "allow"}), 409)
    assert owner.job(job["jobId"], "failed")["errorCode"] == "access-ended"
    assert receiver.received == []


def test_last_use_moves_with_each_request(owner):
    app = owner.new_app("brain-read")
    first = own(app)
    app.call("brain.status")
    eventually(
        lambda: (
            next(one for one in owner.call("apps.list")["apps"] if one["id"] == first["id"])["lastUsedAt"]
            > first["lastUsedAt"]
        )
    )


@pytest.mark.parametrize(
    "headers",
    [
        {},
        APP_REQUEST | {"origin": "https://shop.test"},
        APP_REQUEST | {"origin": "null"},
        APP_REQUEST | {"sec-fetch-site": "same-origin"},
        APP_REQUEST | {"host": "rebound.test"},
        APP_REQUEST | {"host": "192.0.2.7:8420"},
        APP_REQUEST | {"x-forwarded-for": "127.0.0.1"},
        APP_REQUEST | {"forwarded": "for=127.0.0.1"},
    ],
)
def test_only_a_program_on_this_computer_can_ask(hive, headers):
    refused(hive.anonymous.get(REQUESTS, headers=headers), 403)
    refused(hive.anonymous.post(REQUESTS, json={"appName": "A", "capabilities": ["browser"]}, headers=headers), 403)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"capabilities": ["browser"]}, "appName"),
        ({"appName": "Co\u202edex", "capabilities": ["browser"]}, "appName"),
        ({"appName": "A", "capabilities": []}, "capabilities"),
        *(({"appName": "A", "capabilities": [name]}, "capabilities") for name in ("admin", "web", "models", "chat")),
        ({"appName": "A", "capabilities": ["browser"], "reason": "\x00"}, "reason"),
    ],
)
def test_a_bad_request_names_its_field(hive, body, field):
    assert refused(hive.anonymous.post(REQUESTS, json=body, headers=APP_REQUEST), 422)["detail"].startswith(field)


def test_a_flood_of_requests_is_refused(new_hive):
    hive = new_hive().start()
    body = {"appName": "Noisy", "capabilities": ["browser"]}
    statuses = [hive.anonymous.post(REQUESTS, json=body, headers=APP_REQUEST).status_code for _ in range(32)]
    assert statuses == [200] * 30 + [429] * 2
    refused(httpx.post(hive.url + REQUESTS, json=body | {"reason": "x" * 70_000}, headers=APP_REQUEST), 413)
    refused(Api(hive.url).get("/api/app-access/self"), 401)
