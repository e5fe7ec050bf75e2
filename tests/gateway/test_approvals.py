"""Holding a call, and what the owner's answer does."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes.recording_server import HANG_UP, Reply
from tests.fakes.scripted_model import use
from tests.support.api import eventually, held, ok, refused


@pytest.fixture
def agent(owner):
    return owner.as_agent()


def send(caller, receiver, **more):
    return caller.attempt("http.request", **{"method": "POST", "url": receiver.url, "body": "hello"} | more)


def test_a_send_waits_and_goes_once_however_often_it_is_allowed(owner, agent, receiver):
    approval = held(send(agent, receiver))
    assert ok(agent.get(f"/api/approvals/{approval}"))["status"] == "pending"
    assert receiver.received == []
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: owner.decide(approval), range(8)))
    assert {answer["status"] for answer in answers} == {"done"}
    assert [request.body for request in receiver.received] == ["hello"]
    assert ok(agent.get(f"/api/approvals/{approval}"))["result"]["body"] == '{"ok": true}'
    refused(owner.post(f"/api/approvals/{approval}", json={"decision": "deny"}), 409)
    held(send(agent, receiver))  # An approval works once.


def test_a_denied_call_never_runs(owner, agent, receiver):
    approval = held(send(agent, receiver, idempotency_key="once"))
    assert owner.decide(approval, "deny")["status"] == "denied"
    refused(owner.post(f"/api/approvals/{approval}", json={"decision": "allow"}), 409)
    refused(send(agent, receiver, idempotency_key="once"), 403, "denied-by-owner")
    assert receiver.received == []


def test_the_owners_own_call_needs_no_card(owner, receiver):
    assert ok(send(owner, receiver))["status"] == 200


def test_nobody_is_asked_about_a_call_that_cannot_run(owner, agent):
    refused(agent.attempt("http.request", method="POST", url="ftp://example.test"), 422)
    refused(agent.attempt("http.request", method="POST", url="http://127.0.0.1:9"), 403, "address-refused")
    assert [card for card in owner.pending() if card["caller"] == f"agent:{agent.id}"] == []


def test_the_card_shows_exact_arguments_and_the_ledger_hides_credentials(hive, owner, agent, receiver):
    arguments = {"headers": {"Authorization": "Basic b3BlbnNlc2FtZQ"}, "body": "x" * 5000 + "\x00"}
    approval = held(send(agent, receiver, **arguments))
    assert arguments.items() <= owner.call("approvals.get", id=approval)["arguments"].items()
    assert "b3BlbnNlc2FtZQ" not in hive.stored_text()
    owner.decide(approval)
    assert receiver.received[0].headers["authorization"] == "Basic b3BlbnNlc2FtZQ"
    [entry] = owner.call("activity.list", caller=f"agent:{agent.id}")["calls"]
    assert (entry["id"], entry["approved"], entry["arguments"]["headers"]) == (
        approval,
        True,
        {"Authorization": "[redacted]"},
    )


@pytest.mark.parametrize("change", ["policy", "network", "token"])
def test_the_rules_are_checked_again_when_the_call_runs(owner, agent, receiver, change):
    approval = held(send(agent, receiver))
    action, arguments = {
        "policy": ("policy.set", {"action": "http.request", "policy": "deny", "agentId": agent.id}),
        "network": ("network.remove", {"host": receiver.host}),
        "token": ("agents.revokeTokens", {"agentId": agent.id}),
    }[change]
    owner.call(action, **arguments)
    owner.post(f"/api/approvals/{approval}", json={"decision": "allow"})
    assert owner.call("approvals.get", id=approval)["status"] in ("denied", "failed")
    assert receiver.received == []


def test_one_caller_cannot_bury_the_owner_in_cards(owner, agent, receiver):
    for _ in range(100):
        held(send(agent, receiver))
    refused(send(agent, receiver), 429)
    owner.call("agents.revokeTokens", agentId=agent.id)
    assert [card for card in owner.pending() if card["caller"] == f"agent:{agent.id}"] == []


@pytest.mark.parametrize("way", ["chat.send", "subagents.spawn", "child"])
def test_no_path_forgets_to_ask(owner, model, receiver, way):
    def script(prompt):
        if prompt.results:
            return "Done"
        return (
            use("run_subagent", task="Send", agent=agent)
            if prompt.task == "Delegate"
            else use("http_request", method="POST", url=receiver.url)
        )

    model.script, agent = script, owner.new_agent(model.url)
    if way == "chat.send":
        job_id = owner.call("chat.send", message="Send", agent=agent, timeoutSeconds=0)["jobId"]
    else:
        job_id = owner.call("subagents.spawn", task="Delegate" if way == "child" else "Send", agent=agent)["jobId"]
    [card] = eventually(lambda: [card for card in owner.pending() if card["arguments"].get("url") == receiver.url])
    assert receiver.received == []
    owner.decide(card["id"])
    assert owner.job(job_id, "done")["result"] == "Done"
    assert len(receiver.received) == 1


@pytest.mark.parametrize(
    ("resolution", "status", "requests"),
    [("happened", "done", 1), ("did-not-happen", "failed", 1), ("retry", "done", 2)],
)
def test_a_send_with_no_reply_goes_to_the_owner(owner, receiver, resolution, status, requests):
    receiver.answer = lambda _: HANG_UP if len(receiver.received) == 1 else Reply("second")
    call_id = refused(send(owner, receiver, idempotency_key=receiver.url), 502, "outcome-unknown")["callId"]
    refused(send(owner, receiver, idempotency_key=receiver.url), 502, "outcome-unknown")
    assert len(receiver.received) == 1
    assert owner.call("approvals.resolve", id=call_id, resolution=resolution)["status"] == status
    refused(owner.attempt("approvals.resolve", id=call_id, resolution="retry"), 409)
    assert len(receiver.received) == requests


def test_a_credential_in_a_reply_is_stored_only_encrypted(hive, owner, agent, receiver):
    receiver.answer = lambda _: Reply({"access_token": "fig-and-walnut"}, headers={"set-cookie": "id=pear-and-ginger"})
    assert "fig-and-walnut" in owner.decide(held(send(agent, receiver)))["result"]["body"]
    owner.call("activity.list")
    stored = hive.stored_text()
    assert "fig-and-walnut" not in stored and "pear-and-ginger" not in stored


def test_a_retry_that_is_not_allowed_leaves_the_outcome_unknown(owner, agent, receiver):
    receiver.answer = lambda _: HANG_UP
    approval = owner.decide(held(send(agent, receiver)))["id"]
    owner.call("agents.revokeTokens", agentId=agent.id)
    refused(owner.attempt("approvals.resolve", id=approval, resolution="retry"), 409)
    assert owner.call("approvals.resolve", id=approval, resolution="happened")["status"] == "done"
