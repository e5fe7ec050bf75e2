"""Model endpoints and shared env. The vendors' own SDKs read the replies, which also checks the scripted model."""

import threading

import anthropic
import openai
import pytest

from tests.fakes.recording_server import Reply
from tests.fakes.scripted_model import Say
from tests.support.api import ok, refused, unique

HELLO = [{"role": "user", "content": "Hello"}]
ANSWER = Say("Hi there", calls=[("wave", {"hand": "left"})])


@pytest.fixture
def key(owner):
    """The name and value of a key in shared env."""
    name, value = unique("KEY").replace("-", "_"), unique("plum-and-damson")
    owner.call("env.set", key=name, value=value)
    return name, value


def openai_sdk(caller, model_id):
    url = f"{caller.url}/api/models/{model_id}/v1"
    return openai.OpenAI(base_url=url, api_key=caller.token, max_retries=0, _strict_response_validation=True)


def test_openais_sdk_works_with_an_agents_token_and_never_sees_the_key(owner, model, key):
    model.script = lambda _: ANSWER
    agent = owner.as_agent(owner.new_agent(model.url, key_name=key[0]))
    sdk = openai_sdk(agent, agent.id)
    whole = sdk.chat.completions.create(model="a dearer model", messages=HELLO)
    with sdk.chat.completions.stream(model="any", messages=HELLO) as stream:
        streamed = stream.get_final_completion()
    for message in (whole.choices[0].message, streamed.choices[0].message):
        assert (message.content, message.tool_calls[0].function.arguments) == ("Hi there", '{"hand": "left"}')
    assert {(one.headers["authorization"], one.json()["model"]) for one in model.received} == {
        (f"Bearer {key[1]}", "scripted")
    }
    assert [call["action"] for call in owner.call("activity.list", caller=f"agent:{agent.id}")["calls"]] == [
        "models.call"
    ] * 2


def test_anthropics_sdk_works_likewise(owner, model, key):
    model.script = lambda _: ANSWER
    agent = owner.as_agent(owner.new_agent(f"{model.url}/v1/", "anthropic", key[0]))
    url = f"{agent.url}/api/models/{agent.id}"
    sdk = anthropic.Anthropic(base_url=url, api_key=agent.token, max_retries=0, _strict_response_validation=True)
    whole = sdk.messages.create(model="any", max_tokens=50, messages=HELLO)
    with sdk.messages.stream(model="any", max_tokens=50, messages=HELLO) as stream:
        streamed = stream.get_final_message()
    for message in (whole, streamed):
        assert (message.content[0].text, message.content[1].input) == ("Hi there", {"hand": "left"})
    assert {(one.headers["x-api-key"], one.headers["anthropic-version"]) for one in model.received} == {
        (key[1], "2023-06-01")
    }


def test_a_stream_is_passed_on_as_it_comes(owner, model):
    first_was_read = threading.Event()

    def events():
        yield "data: first\n\n"
        yield f"data: {first_was_read.wait(20)}\n\n"

    model.script = lambda _: Reply(events(), headers={"content-type": "text/event-stream"})
    path = f"/api/models/{owner.new_agent(model.url)}/v1/chat/completions"
    with owner.stream("POST", path, json={"messages": HELLO, "stream": True}) as response:
        lines = filter(None, response.iter_lines())
        assert next(lines) == "data: first"
        first_was_read.set()
        assert list(lines) == ["data: True"]


def test_model_calls_pass_the_guard(owner, model):
    agent = owner.as_agent(owner.new_agent(model.url))
    path = f"/api/models/{agent.id}/v1/chat/completions"
    refused(owner.new_app("subagents").post(path, json={"messages": HELLO}), 403)
    owner.call("policy.set", action="models.call", policy="deny", agentId=agent.id)
    refused(agent.post(path, json={"messages": HELLO}), 403, "denied-by-policy")
    assert model.received == []


def test_naming_an_endpoint_opens_its_host_for_model_calls_alone(owner, model):
    added = owner.call(
        "models.add", id=unique("m"), api="openai", baseUrl=f"{model.url}/v1/chat/completions", model="x"
    )
    assert (added["baseUrl"], added["reach"], added["channelClass"]) == (f"{model.url}/v1", "fleet", "local-only")
    assert added["price"] == {"input": "0", "output": "0"}
    assert (
        owner.call("models.call", id=added["id"], body={"messages": HELLO})["body"]["choices"][0]["message"]["content"]
        == "OK"
    )
    refused(owner.attempt("http.request", url=model.url), 403, "address-refused")


def test_a_model_on_the_internet_needs_https_and_has_no_price_until_given(owner):
    endpoint = {"id": unique("m"), "api": "openai", "model": "x"}
    assert "https" in refused(owner.attempt("models.add", **endpoint, baseUrl="http://93.184.216.34/v1"), 422)["detail"]
    added = owner.call("models.add", **endpoint, baseUrl="https://93.184.216.34/v1")  # Adding connects to nothing.
    ok(owner.delete(f"/api/models/{added['id']}"))
    assert (added["reach"], added["channelClass"], added["price"]) == ("internet", "internal", None)


@pytest.mark.parametrize(
    ("reply", "detail"),
    [
        ("OK", "The model answered."),
        (Reply({"error": {"message": "no such model"}}, 404), "Check baseUrl and the model's name"),
        (Reply("<html>Router</html>"), "not in the openai format"),
        (Reply("", 307, {"location": "/other"}), "redirects"),
    ],
)
def test_the_connection_test_says_what_is_wrong(owner, model, reply, detail):
    model.script = lambda _: reply
    report = owner.call("models.test", id=owner.new_agent(model.url))
    assert detail in report["detail"] and report["ok"] == (reply == "OK")
    assert len(model.received) == 1


def test_a_model_that_is_not_set_up_says_what_it_lacks(owner, model):
    assert "did not answer" in owner.call("models.test", id=owner.new_agent())["detail"]
    keyless = owner.new_agent(model.url, key_name="ABSENT_KEY")
    assert "hive-env-add ABSENT_KEY" in owner.call("models.test", id=keyless)["detail"]
    assert "ABSENT_KEY" in next(one for one in owner.call("models.list")["models"] if one["id"] == keyless)["lacks"]
    assert model.received == []


def test_a_key_appears_in_no_reply_row_or_log_even_when_a_server_echoes_it(hive, owner, model, key):
    name, value = key
    model.script = lambda prompt: Reply({"error": {"message": prompt.request.headers["authorization"]}}, 401)
    agent_id = owner.new_agent(model.url, key_name=name)
    replies = [
        owner.attempt("models.test", id=agent_id),
        owner.post(f"/api/models/{agent_id}/v1/chat/completions", json={"messages": HELLO}),
        owner.attempt("chat.send", message="Hello", agent=agent_id),
        owner.attempt("env.set", key="not a name", value=value),
        owner.attempt("env.set", key=name, valeu=value),
        owner.attempt("env.read", key=name),
        owner.attempt("env.list"),
        owner.attempt("activity.list", internal=True),
    ]
    assert len(model.received) == 3 and name in replies[-2].text
    assert value not in "".join(reply.text for reply in replies) + hive.stored_text() + hive.log


def test_a_changed_key_is_used_at_once_and_a_removed_one_is_missed(owner, model, key):
    agent_id = owner.new_agent(model.url, key_name=key[0])
    ok(owner.put(f"/api/env/{key[0]}", json={"value": "second-value\n"}))
    owner.call("models.test", id=agent_id)
    assert model.received[0].headers["authorization"] == "Bearer second-value"
    ok(owner.delete(f"/api/env/{key[0]}"))
    assert not owner.call("models.test", id=agent_id)["ok"]


def test_a_stand_in_key_is_an_ordinary_word(owner, model):
    owner.call("env.set", key="OLLAMA_API_KEY", value="ollama")
    owner.call("models.add", id="ollama", api="openai", baseUrl=model.url, model="x", keyName="OLLAMA_API_KEY")
    model.script = lambda _: "Run ollama pull"
    agent_id = owner.call("agents.create", id=unique("a"), name="A", model="ollama")["id"]
    assert owner.call("subagents.run", task="How?", agent=agent_id)["result"] == "Run ollama pull"


def test_a_whole_endpoint_url_is_taken_as_it_is(owner, model):
    owner.call("models.test", id=owner.new_agent(f"{model.url}/chat/completions"))
    assert [request.path for request in model.received] == ["/chat/completions"]
