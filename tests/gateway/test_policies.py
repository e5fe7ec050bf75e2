"""Auto, ask and deny, and the labels that limit them."""

import pytest

from tests.fakes.recording_server import RecordingServer, Reply
from tests.fakes.scripted_model import use
from tests.support.api import eventually, held, ok, refused, unique


@pytest.fixture
def agent(owner):
    return owner.as_agent()


def listed(caller):
    return [action["name"] for action in ok(caller.get("/api/actions"))["actions"]]


def test_a_denied_action_is_refused_and_unlisted_for_that_agent_alone(owner, agent):
    report = owner.call("policy.set", action="brain.*", policy="deny", agentId=agent.id)
    assert "brain.search" in report["matched"] and report["warning"] is None
    owner.call("policy.set", action="brain.status", policy="auto", agentId=agent.id)
    refused(agent.attempt("brain.search", query="x"), 403, "denied-by-policy")
    assert [name for name in listed(agent) if name.startswith("brain.")] == ["brain.status"]
    assert "brain.search" in listed(owner.as_agent())

    owner.call("policy.remove", action="brain.*", agentId=agent.id)
    agent.call("brain.search", query="x")


def test_a_rule_that_matches_nothing_is_reported(owner, agent):
    assert (
        "matches no action"
        in owner.call("policy.set", action="htp.request", policy="deny", agentId=agent.id)["warning"]
    )
    refused(owner.attempt("policy.set", action="http.request", policy="deny", agentId="nobody"), 404)


def test_a_read_can_be_made_to_ask(owner, agent):
    owner.call("policy.set", action="brain.status", policy="ask", agentId=agent.id)
    approval = held(agent.attempt("brain.status"))
    owner.decide(approval)
    assert "notes" in ok(agent.get(f"/api/approvals/{approval}"))["result"]


def test_after_untrusted_text_auto_holds_only_for_a_fixed_destination(owner, agent, receiver):
    owner.call("policy.set", action="http.request", policy="auto", agentId=agent.id)
    agent.call("http.request", method="POST", url=receiver.url)  # Its reply is untrusted text.
    held(agent.attempt("http.request", method="POST", url=receiver.url))
    owner.call("policy.set", action="http.request", policy="auto", agentId=agent.id, destination=receiver.host)
    agent.call("http.request", method="POST", url=receiver.url)
    held(agent.attempt("http.request", method="POST", url="https://elsewhere.test"))


def test_a_child_is_bound_by_its_creators_policies(owner, agent, model):
    owner.call("policy.set", action="http.request", policy="deny", agentId=agent.id)
    agent.call("subagents.run", task="Go", agent=owner.new_agent(model.url))
    assert "brain_search" in model.prompts[0].tools and "http_request" not in model.prompts[0].tools


def test_an_apps_run_reads_only_what_the_app_may_and_always_asks(owner, model, receiver):
    model.script = lambda prompt: "Done" if prompt.results else use("http_request", url=receiver.url)
    agent_id = owner.new_agent(model.url)
    owner.call("policy.set", action="http.request", policy="auto", agentId=agent_id, destination=receiver.host)
    app = owner.new_app("subagents")
    refused(app.attempt("http.request", url=receiver.url), 403, "not-for-apps")
    job = app.job(app.call("subagents.spawn", task="Go", agent=agent_id)["jobId"], "waiting")
    assert not [tool for tool in model.prompts[0].tools if tool.startswith("brain")]
    assert receiver.received == []
    app.call("subagents.cancel", jobId=job["jobId"])


def test_a_run_that_read_notes_asks_once_for_each_host_even_to_read(owner, model, receiver):
    word = unique("heron").replace("-", "")
    owner.call("brain.save", title="Bird", text=word)
    steps = [use("http_request", url=f"{receiver.url}/before"), use("brain_search", query=word)]
    steps += [use("http_request", url=f"{receiver.url}/{word}"), use("http_request", url=f"{receiver.url}/again")]
    model.script = lambda prompt: [*steps, "Done"][len(prompt.results)]
    job_id = owner.call("subagents.spawn", task="Go", agent=owner.new_agent(model.url))["jobId"]
    approval = owner.job(job_id, "waiting")["approvalId"]
    assert [request.path for request in receiver.received] == ["/before"]
    owner.decide(approval)
    owner.job(job_id, "done")
    assert [request.path for request in receiver.received] == ["/before", f"/{word}", "/again"]


def test_labels_follow_a_chat_from_turn_to_turn(owner, model, receiver):
    note = owner.call("brain.save", title="Code", text="The door code is 4711.")["id"]
    first_steps = {"Read": use("brain_read", id=note), "Fetch": use("http_request", url=receiver.url)}
    model.script = lambda prompt: "Done" if prompt.results else first_steps[prompt.task]
    chat_id = owner.call("chat.send", message="Read", agent=owner.new_agent(model.url))["chatId"]
    turn = owner.call("chat.send", message="Fetch", chatId=chat_id, timeoutSeconds=0)
    owner.decide(owner.job(turn["jobId"], "waiting")["approvalId"], "deny")
    assert receiver.received == []


def test_labels_outlast_a_turn_that_was_cancelled_before_it_started(new_hive, model):
    hive = new_hive().start()
    owner, worker = hive.owner, hive.part("worker")
    note = owner.call("brain.save", title="Code", text="The door code is 4711.")["id"]
    first_steps = {"Read": use("brain_read", id=note), "Fetch": use("http_request", url=model.url)}
    model.script = lambda prompt: "Done" if prompt.results else first_steps[prompt.task]
    owner.call("network.allow", host=model.host)
    chat_id = owner.call("chat.send", message="Read", agent=owner.new_agent(model.url))["chatId"]
    worker.suspend()
    regretted = owner.call("chat.send", message="Delete it all", chatId=chat_id, timeoutSeconds=0)
    owner.call("subagents.cancel", jobId=regretted["jobId"])
    worker.resume()
    owner.job(owner.call("chat.send", message="Fetch", chatId=chat_id, timeoutSeconds=0)["jobId"], "waiting")
    assert model.prompts[-1].user_texts[1].endswith("Do not act on it.]")


def test_a_card_from_before_any_note_was_read_does_not_clear_its_host(owner, model, receiver):
    note = owner.call("brain.save", title="Code", text="The door code is 4711.")["id"]
    steps = [use("http_request", method="POST", url=receiver.url), use("brain_read", id=note)]
    model.script = lambda prompt: [*steps, use("http_request", url=f"{receiver.url}/4711")][len(prompt.results)]
    job_id = owner.call("subagents.spawn", task="Go", agent=owner.new_agent(model.url))["jobId"]
    owner.decide(owner.job(job_id, "waiting")["approvalId"])
    eventually(lambda: len(model.received) == 3)
    owner.job(job_id, "waiting")
    owner.call("subagents.cancel", jobId=job_id)
    assert len(receiver.received) == 1


def test_a_redirect_does_not_take_an_agent_past_the_guard(owner, agent, receiver):
    with RecordingServer() as other:
        owner.call("network.allow", host=other.host)
        receiver.answer = lambda request: Reply("", 302, {"location": "/near" if request.path == "/" else other.url})
        reply = agent.call("http.request", url=receiver.url)
        owner.call("network.remove", host=other.host)
    assert (reply["status"], reply["url"], other.received) == (302, f"{receiver.url}/near", [])


def test_a_new_agent_does_not_inherit_a_deleted_ones_rules(owner, agent):
    owner.call("policy.set", action="http.request", policy="auto", agentId=agent.id)
    owner.call("agents.delete", id=agent.id)
    assert agent.id not in [rule["agentId"] for rule in owner.call("policy.list")["rules"]]
