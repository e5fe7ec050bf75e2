"""Subagents and chats, through `/api/handoff` and the actions."""

import threading
import time
from contextlib import suppress
from datetime import timedelta

import httpx
import pytest

from tests.fakes.scripted_model import Say, use
from tests.support.api import eventually, ok, refused


def handoff(caller, action, **fields):
    return caller.post("/api/handoff", json={"action": action, **fields})


def test_spawn_and_check_never_wait_and_await_does(owner, model):
    release = threading.Event()
    model.script = lambda _: release.wait(60) and "Forty-two"
    app = owner.new_app("subagents")
    job_id = ok(handoff(app, "spawn-subagent", task="Think", agent=owner.new_agent(model.url)))["jobId"]
    eventually(lambda: model.received)
    assert ok(handoff(app, "check-subagent", jobId=job_id))["status"] == "running"
    assert ok(handoff(app, "await-subagent", jobId=job_id, timeoutSeconds=1))["status"] == "running"
    threading.Timer(0.3, release.set).start()
    assert ok(handoff(app, "await-subagent", jobId=job_id))["result"] == "Forty-two"
    refused(handoff(app, "await-subagent", jobId=job_id, timeoutSeconds=1201), 422)


def test_await_gives_up_after_twenty_minutes_and_the_job_goes_on(new_hive, model):
    hive = new_hive().start()
    model.script = lambda prompt: "Done" if prompt.results else use("http_request", method="POST", url="https://a.test")
    owner, answers = hive.owner, []
    job = owner.job(owner.call("subagents.spawn", task="Go", agent=owner.new_agent(model.url))["jobId"], "waiting")

    def wait():
        with suppress(httpx.TransportError):
            answers.append(owner.call("subagents.await", jobId=job["jobId"], idempotency_key="wait"))

    for minutes in (19, 1):  # The call is aged while the gateway is down, since nobody can wait that long here.
        threading.Thread(target=wait).start()
        with hive.database("gateway") as db:
            eventually(lambda: db.execute("SELECT 1 FROM calls WHERE action = 'subagents.await'").fetchone())
            time.sleep(0.5)
            assert answers == []
            hive.part("gateway").suspend()
            db.execute("UPDATE calls SET created_at = created_at - %s", [timedelta(minutes=minutes)])
        hive.kill_part("gateway")
        hive.wait_until_healthy()
    wait()
    assert [answer["status"] for answer in answers] == ["waiting"]
    owner.decide(job["approvalId"], "deny")
    assert owner.job(job["jobId"], "done")["result"] == "Done"


@pytest.mark.parametrize(("budget", "length"), [({}, 6000), ({"responseBudgetChars": 1000}, 1000)])
def test_the_answer_is_capped(owner, model, budget, length):
    model.script = lambda _: "x" * 20_000
    job = ok(handoff(owner, "run-subagent", task="Ramble", agent=owner.new_agent(model.url), **budget))
    assert (len(job["result"]), job["truncated"]) == (length, True)


@pytest.mark.parametrize("budget", [999, 12_001])
def test_a_budget_out_of_range_is_refused(owner, budget):
    assert (
        "responseBudgetChars"
        in refused(handoff(owner, "spawn-subagent", task="Go", responseBudgetChars=budget), 422)["detail"]
    )


def test_a_child_is_another_agent_and_only_task_and_answer_cross(new_hive, model):
    owner = new_hive().start().owner

    def script(prompt):
        if prompt.task == "Count":
            return "Three" if prompt.results else Say("The child's own musings", [("brain_status", {})])
        return (
            "{agent} said {result}".format(**prompt.results[0]) if prompt.results else use("run_subagent", task="Count")
        )

    model.script = script
    parent = owner.new_agent(model.url, instructions="The parent's instructions")
    assert owner.call("chat.send", message="Alone")["result"] == f"{parent} said Three"
    child = owner.new_agent(model.url, name="Little Helper")
    model.received.clear()
    assert owner.call("chat.send", message="The parent's secret", agent=parent)["result"] == f"{child} said Three"
    _, child_first, child_last, parent_last = (request.body for request in model.received)
    assert "parent's" not in child_first + child_last and "musings" not in parent_last
    assert owner.call("subagents.run", task="Count", agent="little helper")["agent"] == child
    assert child in refused(owner.attempt("subagents.spawn", task="Count", agent="nobody"), 404)["detail"]


def test_children_work_side_by_side(owner, model):
    all_three = threading.Barrier(3, timeout=30)

    def script(prompt):
        if prompt.task != "Split":
            all_three.wait()
            return prompt.task.upper()
        parts = Say(calls=[("run_subagent", {"task": task, "agent": agent}) for task in "abc"])
        return "".join(job["result"] for job in prompt.results) or parts

    model.script, agent = script, owner.new_agent(model.url)
    assert owner.call("subagents.run", task="Split", agent=agent)["result"] == "ABC"


def test_an_agent_that_keeps_delegating_stops_at_a_bound(owner, model):
    def script(prompt):
        return (
            prompt.results[0].get("result") or prompt.results[0]["error"]
            if prompt.results
            else use("run_subagent", task="Go", agent=agent)
        )

    model.script, agent = script, owner.new_agent(model.url)
    assert owner.call("subagents.run", task="Go", agent=agent)["result"] == "subagent-limit"
    assert len(owner.call("runs.list", agentId=agent)["runs"]) == 5


def test_cancelling_a_parent_cancels_its_children_and_withdraws_their_cards(owner, model, receiver):
    steps = {
        "Parent": lambda: use("run_subagent", task="Child", agent=agent),
        "Child": lambda: use("http_request", method="POST", url=receiver.url),
    }
    model.script, agent = lambda prompt: steps[prompt.task](), owner.new_agent(model.url)
    job_id = owner.call("subagents.spawn", task="Parent", agent=agent)["jobId"]
    [child] = eventually(lambda: owner.call("runs.list", parentId=job_id, status="waiting")["runs"])
    ok(owner.post(f"/api/runs/{job_id}/cancel"))
    assert owner.call("subagents.check", jobId=child["id"])["status"] == "cancelled"
    refused(owner.post(f"/api/approvals/{child['approvalId']}", json={"decision": "allow"}), 409)
    assert receiver.received == []


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_chat_keeps_its_history(owner, model, api):
    model.script = lambda prompt: "+".join(prompt.user_texts)
    chat_id = owner.call("chat.send", message="one", agent=owner.new_agent(model.url, api))["chatId"]
    assert ok(owner.post(f"/api/chats/{chat_id}/messages", json={"message": "two"}))["result"] == "one+two"
    history = ok(owner.get(f"/api/chats/{chat_id}"))["messages"]
    assert [(line["role"], line["text"]) for line in history] == [
        ("user", "one"),
        ("assistant", "one"),
        ("user", "two"),
        ("assistant", "one+two"),
    ]
    assert owner.call("chat.list", limit=1)["chats"][0]["id"] == chat_id


def test_a_chat_takes_one_turn_at_a_time_and_goes_on_after_a_cancelled_one(owner, model, receiver):
    model.script = lambda prompt: (
        "Fine" if prompt.task == "Never mind" else use("http_request", method="POST", url=receiver.url)
    )
    turn = owner.call("chat.send", message="Send", agent=owner.new_agent(model.url), timeoutSeconds=0)
    owner.job(turn["jobId"], "waiting")
    refused(owner.attempt("chat.send", message="Never mind", chatId=turn["chatId"]), 409, "chat-busy")
    owner.call("subagents.cancel", jobId=turn["jobId"])
    assert owner.call("chat.send", message="Never mind", chatId=turn["chatId"])["result"] == "Fine"
    roles = [message["role"] for message in model.prompts[-1].body["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "user"], "vendors refuse a tool call with no result"


def test_subagents_share_the_token_limit_of_their_job(owner, model):
    def script(prompt):
        if prompt.results:
            return "Done"
        return Say(calls=[("run_subagent", {"task": "More", "agent": agent})], usage=(9000, 1000))

    model.script, agent = script, owner.new_agent(model.url, maxTokens=20_000)
    assert owner.call("subagents.run", task="Go", agent=agent)["errorCode"] == "token-limit"
    assert len(model.received) == 2


def test_a_job_shows_its_childs_card_and_takes_the_child_with_it_when_it_fails(owner, model, receiver):
    def script(prompt):
        if prompt.task == "Child":
            return use("http_request", method="POST", url=receiver.url)
        if not prompt.results:
            return use("spawn_subagent", task="Child", agent=agent)
        return (
            "" if len(prompt.results) > 1 else use("await_subagent", jobId=prompt.results[0]["jobId"], timeoutSeconds=4)
        )

    model.script, agent = script, owner.new_agent(model.url)
    job_id = owner.call("subagents.spawn", task="Parent", agent=agent)["jobId"]
    approval = eventually(lambda: owner.call("subagents.check", jobId=job_id)["approvalId"])
    owner.job(job_id, "failed")
    eventually(lambda: owner.call("approvals.get", id=approval)["status"] == "denied")
