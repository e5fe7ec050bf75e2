"""The REST front: errors, limits, idempotency, the ledger and the OpenAPI document."""

import re
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from tests.support.api import held, ok, refused, unique


def test_errors_name_the_cause_and_the_fix(owner):
    assert "Did you mean brain.search?" in refused(owner.attempt("brain.serach"), 404, "unknown-action")["detail"]
    assert refused(owner.attempt("brain.search", querry="x"), 422)["detail"].startswith("query: Field required; querry")
    refused(owner.post("/api/actions/brain.search", content="{"), 400, "invalid-json")
    refused(owner.post("/api/actions/brain.search", json=["x"]), 422)
    refused(owner.get("/api/actions/brain.search"), 405)
    refused(owner.put("/api/agents"), 405)
    refused(owner.get("/api/nothing"), 404)
    refused(owner.get("/.well-known/agent-card.json"), 404)
    assert "spawn-subagent" in refused(owner.post("/api/handoff", json={"action": "dance"}), 422)["detail"]


@pytest.mark.parametrize("depth", [260, 100_000])
def test_deep_nesting_is_refused(owner, depth):
    response = owner.post("/api/actions/brain.search", content='{"query":' + "[" * depth + "]" * depth + "}")
    assert response.status_code in (400, 422)


def test_a_body_past_the_limit_is_refused(owner):
    assert "4 MiB" in refused(owner.attempt("network.allow", host="x" * 5 * 2**20), 413)["detail"]
    refused(owner.post("/api/actions/network.allow", content=(b" " * 2**20 for _ in range(6))), 413)


def test_a_nul_character_is_a_clear_error(owner):
    assert "NUL" in refused(owner.attempt("subagents.check", jobId="a\x00b"), 422)["detail"]


def test_one_key_makes_one_change(owner):
    app, title = owner.new_app("brain-read", "brain-write"), unique("note")

    def save(caller=app, text="Once"):
        return caller.attempt("brain.save", title=title, text=text, idempotency_key="the key")

    with ThreadPoolExecutor(8) as pool:
        [note_id] = {ok(response)["id"] for response in pool.map(lambda _: save(), range(8))}
    assert ok(save())["id"] == note_id
    refused(save(text="Changed"), 409, "idempotency-key-reused")
    assert ok(save(owner.new_app("brain-write")))["id"] != note_id, "keys belong to their caller"


def test_one_key_raises_one_card_and_then_gives_the_result(owner, receiver):
    agent = owner.as_agent()

    def send():
        return agent.attempt("http.request", method="POST", url=receiver.url, idempotency_key="k")

    assert held(send()) == held(send())
    owner.decide(held(send()))
    assert ok(send())["body"] == '{"ok": true}'
    assert len(receiver.received) == 1


def test_the_ledger_has_reads_writes_and_refusals_and_pages(owner):
    app = owner.new_app("brain-read")
    caller = "app:" + app.call("apps.self")["id"]
    app.call("brain.search", query="first")
    app.attempt("brain.save", title="A", text="B")
    app.attempt("brain.read", id="missing")
    first = ok(owner.get("/api/activity", params={"caller": caller, "limit": 2}))
    rest = ok(owner.get("/api/activity", params={"caller": caller, "before": first["next"]}))
    assert [(call["action"], call["status"]) for call in first["calls"] + rest["calls"]] == [
        ("brain.read", "failed"),
        ("brain.save", "denied"),
        ("brain.search", "done"),
        ("apps.self", "done"),
    ]
    assert rest["calls"][0]["arguments"] == {"query": "first"} and rest["next"] is None


def test_resource_routes_come_from_the_declarations(owner):
    agent_id = owner.new_agent()
    assert ok(owner.patch(f"/api/agents/{agent_id}", json={"name": "Renamed"}))["name"] == "Renamed"
    agent = owner.as_agent(agent_id)
    ok(owner.delete(f"/api/agents/{agent_id}"))
    refused(owner.get(f"/api/agents/{agent_id}"), 404)
    refused(agent.get("/api/actions"), 401)


def test_the_openapi_document_is_whole_and_describes_real_replies(hive, owner):
    response = hive.anonymous.get("/openapi.json")
    document = ok(response)
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) <= document["components"]["schemas"].keys()
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    owner.new_agent()
    for path, methods in document["paths"].items():
        get = methods.get("get", {})
        if "x-actions" in get and not any(one.get("required") for one in get["parameters"]) and "self" not in path:
            schema = get["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.validate(ok(owner.get(path)), schema | {"components": document["components"]})


@pytest.mark.parametrize(
    "headers", [{"origin": "http://shop.test"}, {"host": "rebound.test"}, {"sec-fetch-site": "cross-site"}]
)
def test_another_site_can_call_nothing_even_with_a_token(owner, headers):
    for path in ("/api/actions/system.status", "/mcp", "/api/models/x/v1/messages"):
        refused(owner.post(path, headers=headers), 403)
    refused(owner.get("/health", headers=headers), 403)
