"""A real llama-server with a 135M model. It shows that the wire formats agree, not that the model is clever."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import openai
import pytest

from tests.interop.paths import GGUF_FILE, TOOLS
from tests.interop.servers import serving
from tests.support.api import Api, eventually, unique
from tests.support.install import free_port
from tests.support.programs import absent

pytestmark = pytest.mark.interop

QUESTION = "What is the capital of France?"


@contextmanager
def llama_server(folder, context):
    program = shutil.which("llama-server") or shutil.which("llama-server", path=TOOLS / "llama/bin")
    if not program or not GGUF_FILE.exists():
        absent("llama-server and its model, which tests/interop/install.sh installs")
    port = free_port()
    options = {
        "--model": GGUF_FILE,
        "--chat-template-file": Path(__file__).with_name("chat_template.jinja"),
        "--host": "127.0.0.1",
        "--port": port,
        "--ctx-size": context,
        "--parallel": 1,
        "--temp": 0,
        "--threads": 1,  # More would spin waiting for each other on a busy machine.
    }
    with serving([program, "--offline", *(word for option in options.items() for word in option)], port, folder):
        server = Api(f"http://127.0.0.1:{port}")
        eventually(lambda: server.get("/health").status_code == 200, what="loading the model")
        yield server


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), context=4096) as server:
        yield server


def test_an_agent_answers_through_a_server_that_accepts_our_tool_schemas(owner, llama):
    agent = owner.new_agent(llama.url, maxOutputTokens=128, maxSteps=2)
    report = owner.call("models.test", id=agent)
    assert report["ok"], report

    turn = owner.call("chat.send", agent=agent, message=QUESTION)

    assert turn["status"] == "done", turn
    assert "Paris" in turn["result"]
    assert owner.call("chat.history", chatId=turn["chatId"])["messages"][-1]["text"] == turn["result"]


def test_the_server_does_read_tool_schemas(llama):
    """Otherwise the answer above would say nothing about ours."""
    unanchored = {"type": "object", "properties": {"id": {"type": "string", "pattern": "a+"}}}
    tools = [{"type": "function", "function": {"name": "find", "description": "Finds.", "parameters": unanchored}}]
    request = {"messages": [{"role": "user", "content": QUESTION}], "tools": tools, "max_tokens": 1}
    response = llama.post("/v1/chat/completions", json=request)
    assert response.is_error
    assert "pattern" in response.text.lower()


def test_the_openai_sdk_streams_a_reply_through_the_gateway(owner, llama):
    owner.call("models.add", id=(id := unique("llama")), api="openai", baseUrl=llama.url, model="small")
    with openai.OpenAI(base_url=f"{owner.url}/api/models/{id}/v1", api_key=owner.token, max_retries=0) as client:
        messages = [{"role": "user", "content": QUESTION}]
        stream = client.chat.completions.create(model=id, messages=messages, max_tokens=32, stream=True)
        choices = [chunk.choices[0] for chunk in stream if chunk.choices]

    pieces = [choice.delta.content for choice in choices if choice.delta.content]
    assert len(pieces) > 1
    assert "Paris" in "".join(pieces)
    assert choices[-1].finish_reason in ("stop", "length")


def test_a_context_too_small_for_the_prompt_fails_the_run_and_says_so(owner, tmp_path):
    with llama_server(tmp_path, context=256) as server:
        turn = owner.call("chat.send", agent=owner.new_agent(server.url), message=QUESTION * 100)

    assert (turn["status"], turn["result"]) == ("failed", None)
    assert "context" in turn["error"]
    assert "256 tokens" in turn["error"]
