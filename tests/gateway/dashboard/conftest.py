import pytest

from tests.support.api import APP_REQUEST, ok
from tests.support.browser import chromium, owner_page


@pytest.fixture(scope="module")  # No wider: while Playwright runs, it holds this thread's event loop.
def browser():
    with chromium("--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1") as running:
        yield running


@pytest.fixture
def page(browser, hive, owner):
    """The owner's tab, with nothing waiting. The test fails if its console complains."""
    for request in owner.call("apps.requests")["requests"]:
        owner.attempt("apps.decide", requestId=request["requestId"], decision="deny")
    for card in owner.pending():
        owner.attempt("approvals.decide", id=card["id"], decision="deny")
    for card in owner.call("approvals.list", status="outcome-unknown")["approvals"]:
        owner.attempt("approvals.resolve", id=card["id"], resolution="happened")
    while proposals := owner.call("review.list")["proposals"]:
        for proposal in proposals:
            owner.call("review.reject", id=proposal["id"])
    with owner_page(browser, hive) as tab:
        yield tab
        assert tab.errors == []


@pytest.fixture
def ask(hive):
    """Asks for access as an app would, and returns a function that polls for the answer."""

    def ask(name, *capabilities, reason=None):
        body = {"appName": name, "capabilities": capabilities or ["brain-read"], "reason": reason}
        asked = ok(hive.anonymous.post("/api/app-access/requests", json=body, headers=APP_REQUEST))
        headers = APP_REQUEST | {"x-hivemindos-app-request-secret": asked["pickup"]["secret"]}
        return lambda: ok(hive.anonymous.get(f"/api/app-access/requests/{asked['requestId']}", headers=headers))

    return ask
