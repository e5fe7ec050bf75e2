"""`kill -9` at the worst moments: nothing is lost, and nothing is done twice."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.fakes.recording_server import RecordingServer, Reply
from tests.fakes.scripted_model import use
from tests.support.api import eventually, held, ok
from tests.support.install import Install


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("hive"), HIVE_WORKER_SLOTS="2").start()
    yield install
    install.stop()


@pytest.fixture
def hive(install):
    install.wait_until_healthy()
    return install


@pytest.fixture
def release():
    """Holds a fake server's reply until it is set."""
    yield (event := threading.Event())
    event.set()


def bring_down(hive, part):
    if part == "everything":
        hive.crash()
        hive.start()
    else:
        hive.kill_part(part)
        hive.wait_until_healthy()


@pytest.mark.parametrize("part", ["worker", "gateway", "providers", "everything"])
def test_a_run_killed_midway_repeats_no_finished_step(hive, owner, model, receiver, release, part):
    def script(prompt):
        if len(prompt.results) == 2:
            release.wait(90)
        steps = [use("http_request", method="POST", url=receiver.url), use("brain_save", title="Log", text=part)]
        return [*steps, "Done"][len(prompt.results)]

    model.script, agent = script, owner.new_agent(model.url)
    job_id = owner.call("subagents.spawn", task="Go", agent=agent)["jobId"]
    owner.decide(owner.job(job_id, "waiting")["approvalId"])
    eventually(lambda: len(model.received) == 3)
    bring_down(hive, part)
    release.set()
    assert owner.job(job_id, "done")["result"] == "Done"
    assert [len(prompt.results) for prompt in model.prompts] == [0, 1, 2, 2]
    assert len(receiver.received) == 1
    assert len(owner.call("activity.list", caller=f"run:{job_id}", action="brain.save")["calls"]) == 1


def test_a_worker_killed_during_a_send_picks_up_its_reply(hive, owner, model, receiver, release):
    receiver.answer = lambda _: release.wait(90) and Reply("the only reply")
    model.script = lambda prompt: (
        prompt.results[0]["body"] if prompt.results else use("http_request", method="POST", url=receiver.url)
    )
    agent = owner.new_agent(model.url)
    owner.call("policy.set", action="http.request", policy="auto", agentId=agent)
    job_id = owner.call("subagents.spawn", task="Go", agent=agent)["jobId"]
    eventually(lambda: receiver.received)
    hive.kill_part("worker")
    release.set()
    assert owner.job(job_id, "done")["result"] == "the only reply"
    assert len(receiver.received) == 1


def test_a_gateway_killed_during_a_send_learns_its_outcome_from_the_service(hive, owner, receiver, release):
    receiver.answer = lambda _: release.wait(90) and Reply("the only reply")
    approval = held(owner.as_agent().attempt("http.request", method="POST", url=receiver.url))
    with ThreadPoolExecutor() as pool:
        pool.submit(owner.decide, approval)
        eventually(lambda: receiver.received)
        bring_down(hive, "gateway")
    release.set()
    assert owner.decide(approval)["result"]["body"] == "the only reply"
    assert len(receiver.received) == 1


@pytest.mark.parametrize("part", ["providers", "everything"])
def test_a_send_cut_off_midway_is_not_repeated_and_its_run_waits_for_the_owner(
    hive, owner, model, receiver, release, part
):
    receiver.answer = lambda _: release.wait(90) and Reply("lost")
    model.script = lambda prompt: (
        prompt.results[0]["outcome"] if prompt.results else use("http_request", method="POST", url=receiver.url)
    )
    job_id = owner.call("subagents.spawn", task="Go", agent=owner.new_agent(model.url))["jobId"]
    approval = owner.job(job_id, "waiting")["approvalId"]
    with ThreadPoolExecutor() as pool:
        pool.submit(owner.decide, approval)
        eventually(lambda: receiver.received)
        bring_down(hive, part)
    eventually(lambda: owner.call("approvals.get", id=approval)["status"] == "outcome-unknown")
    assert owner.decide(approval)["status"] == "outcome-unknown", "allowing again does not send again"
    assert owner.call("subagents.check", jobId=job_id)["status"] == "waiting"
    owner.call("approvals.resolve", id=approval, resolution="happened")
    assert owner.job(job_id, "done")["result"] == "happened"
    assert len(receiver.received) == 1


def test_an_approval_given_while_its_service_is_down_runs_when_it_is_back(hive, owner, receiver):
    approval = held(owner.as_agent().attempt("http.request", method="POST", url=receiver.url))
    launcher = hive.processes()[0]
    launcher.suspend()  # So that the service stays down.
    hive.kill_part("providers")
    eventually(lambda: not hive.is_healthy())
    with ThreadPoolExecutor() as pool:
        pool.submit(owner.decide, approval)
        eventually(lambda: owner.call("approvals.get", id=approval)["status"] == "allowed")
        bring_down(hive, "everything")
    eventually(lambda: owner.call("approvals.get", id=approval)["status"] == "done")
    assert len(receiver.received) == 1


@pytest.mark.parametrize("part", ["gateway", "work", "postgres", "everything"])
def test_writes_repeated_under_their_keys_happen_once(hive, owner, model, part):
    agent, acknowledged = owner.new_agent(model.url), []

    def spawn(number):
        def attempt():
            with suppress(httpx.TransportError):
                response = owner.attempt(
                    "subagents.spawn", task=str(number), agent=agent, idempotency_key=f"{agent}{number}"
                )
                return response.status_code != 503 and ok(response)

        acknowledged.append(eventually(attempt, 90)["jobId"])

    with ThreadPoolExecutor(6) as pool:
        spawning = pool.map(spawn, range(40))
        eventually(lambda: len(acknowledged) >= 8)
        bring_down(hive, part)
        list(spawning)
    assert sorted(run["id"] for run in owner.call("runs.list", agentId=agent)["runs"]) == sorted(acknowledged)
    for job_id in acknowledged:
        owner.job(job_id, "done")


def test_emptying_the_queue_loses_no_job(hive, owner, model):
    agent, worker = owner.new_agent(model.url), hive.part("worker")
    worker.suspend()
    jobs = [owner.call("subagents.spawn", task=str(number), agent=agent)["jobId"] for number in range(3)]
    with hive.database("work") as db:
        eventually(lambda: db.execute("SELECT count(*) FROM pgmq.q_agents").fetchone()[0] >= 3)
        db.execute("DELETE FROM pgmq.q_agents")
    worker.resume()
    assert [owner.job(job_id, "done")["result"] for job_id in jobs] == ["OK"] * 3
    assert len(model.received) == 3


def test_more_waiting_parents_than_worker_slots_do_not_starve_their_children(owner, model):
    def script(prompt):
        if prompt.task.startswith("child"):
            return prompt.task
        return (
            prompt.results[0]["result"]
            if prompt.results
            else use("run_subagent", task=f"child {prompt.task}", agent=agent)
        )

    model.script, agent = script, owner.new_agent(model.url)
    parents = [owner.call("subagents.spawn", task=str(number), agent=agent)["jobId"] for number in range(10)]
    assert [owner.job(job_id, "done")["result"] for job_id in parents] == [f"child {number}" for number in range(10)]
    assert len(model.received) == 30


def test_a_frozen_worker_that_wakes_after_a_takeover_changes_nothing(hive, owner, model, release):
    with RecordingServer() as receiver:
        owner.call("network.allow", host=receiver.host)
        model.script = lambda _: (
            (release.wait(90) and use("http_request", url=receiver.url))
            if len(model.received) == 1
            else "From the second"
        )
        job_id = owner.call("subagents.spawn", task="Go", agent=owner.new_agent(model.url))["jobId"]
        eventually(lambda: model.received)
        with hive.database("work") as db:  # As if its renewals had not arrived.
            eventually(
                lambda: (
                    db.execute("UPDATE runs SET lease_until = now() WHERE id = %s", [job_id])
                    and len(model.received) > 1
                )
            )
        assert owner.job(job_id, "done")["result"] == "From the second"
        release.set()
        assert owner.call("runs.get", id=job_id)["steps"] == 1
        assert receiver.received == []


def test_the_first_send_after_postgres_restarts_keeps_its_reply(hive, owner, receiver):
    owner.call("http.request", method="POST", url=receiver.url)
    bring_down(hive, "postgres")
    assert owner.call("http.request", method="POST", url=receiver.url)["status"] == 200
