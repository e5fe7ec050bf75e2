import asyncio
import inspect

import pytest

from hive_client import (
    AccessRefused,
    AsyncHive,
    Conflict,
    Forbidden,
    Held,
    Hive,
    HiveError,
    Invalid,
    NeedsAccess,
    NotFound,
    Unauthorized,
    Unavailable,
)
from tests.fakes.recording_server import HANG_UP, RecordingServer, Reply
from tests.support.api import unique
from tests.support.install import free_port

DOWN = Reply({"status": 503, "code": "unavailable", "detail": "The brain is down."}, 503)


@pytest.fixture(params=[Hive, AsyncHive])
def connect(request):
    """Makes clients of one kind. `connect.run` finishes a call of either."""
    clients = []
    with asyncio.Runner() as runner:

        def make(*arguments, **options):
            clients.append(request.param(*arguments, **options))
            return clients[-1]

        make.run = lambda outcome: runner.run(outcome) if inspect.iscoroutine(outcome) else outcome
        yield make
        for client in clients:
            make.run(client.close())


def test_typed_methods_and_call_reach_the_same_actions(owner, connect):
    client, run, title = connect(owner.url, owner.token), connect.run, unique("Boiler")
    saved = run(client.brain.save(title=title, text="Bled in May.", idempotency_key=title))
    assert run(client.call("brain.save", {"title": title, "text": "Bled in May."}, idempotency_key=title)) == saved
    assert run(client.brain.search(query=title, limit=1))["hits"][0]["id"] == saved["id"]
    assert "brain.save" in [action["name"] for action in run(client.list_actions())]
    with pytest.raises(NotFound, match="job"):
        run(client.subagents.await_(job_id="run_none", timeout_seconds=0))
    with pytest.raises(Conflict):
        run(client.brain.save(title=title, text="Something else.", idempotency_key=title))
    with pytest.raises(Invalid) as invalid:
        run(client.call("brain.search", {"querry": "x"}))
    assert "querry" in [fault["field"] for fault in invalid.value.problem["errors"]]


def test_an_app_asks_waits_and_asks_for_more(owner, connect):
    app, run, name = connect(owner.url), connect.run, unique("App")
    assert "brain-read" in [offer["id"] for offer in run(app.list_capabilities())]
    with pytest.raises(Unauthorized):
        run(app.brain.status())
    request = run(app.ask_for_access(name, ["brain-read"], "To look things up"))
    assert run(app.check_access(request)) == {"status": "pending"}
    owner.call("apps.decide", requestId=request["requestId"], decision="allow")
    assert run(app.wait_for_access(request)) == app.token
    with pytest.raises(Conflict, match="Ask again"):
        run(app.wait_for_access(request))
    with pytest.raises(NeedsAccess) as lacking:
        run(app.brain.save(title="a", text="b"))
    assert lacking.value.capability == "brain-write"
    request = run(app.ask_for_access("Another name", [lacking.value.capability]))
    assert name in [card["appName"] for card in owner.call("apps.requests")["requests"]]
    owner.call("apps.decide", requestId=request["requestId"], decision="deny")
    with pytest.raises(AccessRefused, match="denied"):
        run(app.wait_for_access(request))
    assert run(app.apps.self())["capabilities"] == ["brain-read"]


def test_a_held_call_can_be_waited_for(owner, receiver, connect):
    agent, run = connect(owner.url, owner.as_agent().token), connect.run

    def send():
        with pytest.raises(Held) as held:
            run(agent.http.request(method="POST", url=receiver.url, body="hello"))
        return held.value

    allowed, denied = send(), send()
    assert allowed.needs_approval
    with pytest.raises(TimeoutError):
        run(agent.wait(allowed, timeout=0))
    owner.decide(allowed.id)
    owner.decide(denied.id, "deny")
    assert run(agent.wait(allowed))["status"] == 200
    with pytest.raises(Forbidden, match="denied"):
        run(agent.wait(denied.id))
    assert len(receiver.received) == 1


@pytest.mark.parametrize(("action", "is_keyed"), [("brain.save", True), ("mcp.x.y", True), ("brain.search", False)])
def test_outages_are_retried_under_one_key_and_reads_go_without(connect, action, is_keyed):
    replies = iter([HANG_UP, DOWN, Reply("<h1>Bad gateway</h1>", 502), Reply({"n": 1}), Reply({"n": 2})])
    with RecordingServer(lambda _: next(replies)) as server:
        client = connect(server.url, "token")
        assert [connect.run(client.call(action)) for _ in range(2)] == [{"n": 1}, {"n": 2}]
    keys = [request.headers.get("idempotency-key") for request in server.received]
    assert len(set(keys[:4])) == 1
    assert (None not in keys and keys[4] != keys[0]) if is_keyed else set(keys) == {None}


def test_a_lasting_outage_gives_the_key_to_go_on_with(connect):
    with RecordingServer(lambda _: DOWN) as server, pytest.raises(Unavailable, match="brain is down") as outage:
        connect.run(connect(server.url, retry_seconds=0.2).call("brain.save"))
    assert {request.headers["idempotency-key"] for request in server.received} == {outage.value.idempotency_key}


def test_an_unknown_outcome_is_never_retried(connect):
    unknown = Reply({"status": 502, "code": "outcome-unknown", "detail": "It may have happened."}, 502)
    with RecordingServer(lambda _: unknown) as server, pytest.raises(HiveError) as error:
        connect.run(connect(server.url).call("http.request"))
    assert (type(error.value).__name__, len(server.received)) == ("OutcomeUnknown", 1)


def test_a_wrong_address_is_named(connect):
    with pytest.raises(Unavailable, match="not running"):
        connect.run(connect(f"http://127.0.0.1:{free_port()}").call("brain.status"))
    with RecordingServer(lambda _: Reply("<html>")) as server, pytest.raises(HiveError, match="not as HivemindOS"):
        connect.run(connect(server.url).call("brain.status"))
    with pytest.raises(ValueError, match="looks like http://"):
        connect("127.0.0.1:8420")
