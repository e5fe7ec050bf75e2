import json
import os
import ssl
import subprocess
import sys

import pytest

from tests.fakes.recording_server import RecordingServer
from tests.support.api import APP_REQUEST, eventually, held, ok, unique
from tests.support.documents import pdf
from tests.support.install import BIN, free_port

CONTROLS = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e"


def printed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def complaint(done):
    assert done.returncode != 0, done.stdout
    assert "Traceback" not in done.stderr
    return done.stderr


def has_controls(text):
    return not text.replace("\n", "").isprintable()


def test_help_loads_nothing_heavy():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", BIN / "hive", "--help"], capture_output=True, text=True
    )
    assert "doctor" in printed(loaded)
    assert not [name for name in ("httpx", "pydantic", "asyncio", "hive_infra") if name in loaded.stderr]


def test_version_and_token(hive):
    assert printed(hive.command("hive", "--version")) == f"hive {hive.owner.call('system.status')['version']}\n"
    for words in (["token", "--home", hive.home], ["--home", hive.home, "token"]):
        assert printed(hive.command("hive", *words, HIVE_HOME="/nowhere")).strip() == hive.owner.token


def test_call_takes_json_from_an_argument_or_stdin(hive):
    note, key = json.dumps({"title": "Café", "text": f"one {CONTROLS} two"}), unique("key")
    saved = printed(hive.command("hive", "call", "brain.save", "--idempotency-key", key, note))
    again = hive.command("hive", "call", "brain.save", "-", "--idempotency-key", key, input="\ufeff" + note)
    assert printed(again) == saved
    read = printed(hive.command("hive", "call", "brain.read", json.dumps({"id": json.loads(saved)["id"]})))
    assert json.loads(read)["text"] == f"one {CONTROLS} two"
    assert "Café" in read
    assert not has_controls(read)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["call", "brain.serch"], "Did you mean brain.search?"),
        (["call", "brain.search"], "query: Field required"),
        (["call", "brain.search", "{query: 1}"], "not valid JSON"),
        (["call", "brain.search", "[]"], "not a JSON object"),
        (["call", "brain.status", "--idempotency-key", "ключ"], "printable ASCII"),
        (["actions", "brain.serch"], "Did you mean brain.search?"),
        (["allow", "call_none"], "no such call"),
        (["allow", "call_none", "--day"], "--day is for an app"),
        (["feed", "absent.pdf"], "no file or folder absent.pdf"),
        (["up", "--port", "70000"], "1 to 65535"),
    ],
)
def test_mistakes_are_named_on_stderr(hive, words, expected):
    done = hive.command("hive", *words)
    assert expected in complaint(done)
    assert done.stdout == ""


def test_actions_lists_what_the_caller_may_use(hive, owner):
    listed = printed(hive.command("hive", "actions", HIVE_TOKEN=owner.new_app("brain-read").token))
    assert "brain.search" in listed
    assert "env.set" not in listed
    rows = [line.split() for line in printed(hive.command("hive", "actions", "brain.search")).splitlines()]
    assert [row[:3] for row in rows[1:3]] == [["query", "string", "required"], ["limit", "integer", "default"]]


def test_a_held_call_is_printed_listed_and_answered(hive, owner, receiver):
    agent, send = owner.as_agent(), json.dumps({"method": "POST", "url": receiver.url, "body": CONTROLS})
    body = json.loads(printed(hive.command("hive", "call", "http.request", send, HIVE_TOKEN=agent.token)))
    assert body["status"] == "needs-approval"
    listed = printed(hive.command("hive", "approvals"))
    assert f"{body['approvalId']} {agent.id} wants to call http.request" in listed
    assert not has_controls(listed)
    assert "Only the owner" in complaint(hive.command("hive", "allow", body["approvalId"], HIVE_TOKEN=agent.token))
    printed(hive.command("hive", "deny", body["approvalId"]))
    assert "already denied" in complaint(hive.command("hive", "allow", body["approvalId"]))

    command = [BIN / "hive", "call", "http.request", send, "--wait"]
    with subprocess.Popen(command, env=hive.environment | {"HIVE_TOKEN": agent.token}, stdout=subprocess.PIPE) as call:
        [card] = eventually(lambda: [one for one in owner.pending() if one["callerName"] == agent.id])
        assert "is done" in printed(hive.command("hive", "allow", card["id"]))
        assert json.loads(call.stdout.read())["status"] == 200
    assert (call.returncode, len(receiver.received)) == (0, 1)


def test_an_apps_request_is_listed_and_answered(hive, owner):
    name = unique("App")
    ask = {"appName": name, "capabilities": ["computer"], "reason": f"please\n{CONTROLS}"}
    first, second = (
        ok(hive.anonymous.post("/api/app-access/requests", json=ask, headers=APP_REQUEST))["requestId"] for _ in "12"
    )
    listed = printed(hive.command("hive", "approvals"))
    assert f"{first} {name} wants to use HivemindOS" in listed
    assert "(Sensitive)" in listed
    assert not has_controls(listed)
    printed(hive.command("hive", "allow", first, "--day"))
    printed(hive.command("hive", "deny", second))
    [app] = [app for app in owner.call("apps.list")["apps"] if app["appName"] == name]
    assert app["expiresAt"]
    assert name not in printed(hive.command("hive", "approvals"))


def test_feed_goes_through_folders_and_search_finds_the_files(hive, tmp_path):
    word, folder = unique("word").replace("-", ""), tmp_path / ".papers"
    for name in [*(f"notes/{n}.md" for n in range(25)), ".hidden.txt", ".git/config.txt"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{word} in {name} {CONTROLS}")
    (folder / "boiler.pdf").write_bytes(pdf(f"The {word} warranty."))
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (folder / "gone.txt").symlink_to(tmp_path / "gone")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    with (folder / "huge.txt").open("wb") as huge:
        huge.truncate(2**30)

    done = hive.command("hive", "feed", folder)
    assert done.stdout == "Fed 26 files. 5 failed.\n"
    for name in ("broken.pdf", "gone.txt", "loop", "pipe.txt", "huge.txt"):
        assert f"{name}: " in complaint(done)
    assert done.stderr.count(" of 31 files") == 2
    hits = json.loads(printed(hive.command("hive", "search", word, "--limit", "50", "--json")))["hits"]
    assert {hit["title"] for hit in hits} == {"boiler.pdf", *(f"notes/{n}.md" for n in range(25))}
    found = printed(hive.command("hive", "search", word, "warranty"))
    assert found.startswith("boiler.pdf")
    assert not has_controls(found)
    assert printed(hive.command("hive", "feed", folder / "boiler.pdf")) == "Fed 1 file.\n"


def test_the_owners_token_goes_to_the_local_install_alone(hive):
    with RecordingServer() as other:
        assert "needs HIVE_TOKEN" in complaint(hive.command("hive", "call", "brain.status", HIVE_URL=other.url))
        both = hive.command("hive", "call", "brain.status", "--home", hive.home, HIVE_URL=other.url)
        assert "leave out --home" in complaint(both)
        proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], other.url) | {"no_proxy": "", "NO_PROXY": ""}
        printed(hive.command("hive", "call", "brain.status", HIVE_URL=f"http://localhost:{hive.port}/", **proxies))
    assert other.received == []


def test_no_command_makes_a_home(hive, tmp_path):
    home = str(tmp_path / "typo")
    for words in (["hive", "token"], ["hive", "doctor"], ["hive", "search", "x"], ["hive-env-add", "A=b"]):
        assert "no install in" in complaint(hive.command(*words, HIVE_HOME=home))
    printed(
        hive.command("hive", "call", "brain.status", HIVE_HOME=home, HIVE_URL=hive.url, HIVE_TOKEN=hive.owner.token)
    )
    assert list(tmp_path.iterdir()) == []


def test_an_install_from_healthy_to_stopped(new_hive, tmp_path):
    tls_port = free_port()
    own = new_hive(HIVE_BIND="127.0.0.1", HIVE_TLS_PORT=str(tls_port)).start()
    assert "None is set up" in printed(own.command("hive", "doctor"))
    assert printed(own.command("hive", "approvals")) == "Nothing waits for you.\n"
    link = printed(own.command("hive", "sign-in-link")).strip()
    assert link.startswith(own.url)
    assert own.anonymous.get(link).status_code == 200

    remote = {"HIVE_URL": f"https://127.0.0.1:{tls_port}", "HIVE_TOKEN": own.owner.token}
    assert "HIVE_CA_FILE" in complaint(own.command("hive", "call", "brain.status", **remote))
    (certificate := tmp_path / "hive.pem").write_text(ssl.get_server_certificate(("127.0.0.1", tls_port)))
    printed(own.command("hive", "call", "brain.status", **remote, HIVE_CA_FILE=str(certificate)))

    with RecordingServer(lambda _: own.kill_part("providers")) as dying:
        own.owner.call("network.allow", host=dying.host)
        in_doubt = held(own.owner.as_agent().attempt("http.request", method="POST", url=dying.url))
        assert "may or may not" in complaint(own.command("hive", "allow", in_doubt))
    assert "has an unknown outcome for http.request" in printed(own.command("hive", "approvals"))

    own.wait_until_healthy()
    own.owner.new_agent(key_name="MISSING_KEY")
    (own.home / "private" / "gateway" / "master.key").chmod(0o644)
    checked = own.command("hive", "doctor")
    assert checked.returncode == 1
    assert "hive-env-add MISSING_KEY" in checked.stdout
    assert "chmod -R go-rwx" in checked.stdout

    own.stop()
    assert "not running" in own.command("hive", "doctor").stdout
    assert "hive up" in complaint(own.command("hive", "call", "brain.status"))


def test_a_proposed_note_is_listed_and_answered(hive, owner):
    app = owner.new_app("brain-read", "brain-write")
    kept, dropped = (app.call("brain.save", title=unique("Idea"), text=unique("text"), shared=True) for _ in range(2))
    assert kept["proposalId"] in hive.command("hive", "approvals").stdout
    assert hive.command("hive", "allow", kept["proposalId"]).returncode == 0
    assert hive.command("hive", "deny", dropped["proposalId"]).returncode == 0
    assert [app.call("brain.read", id=note["id"])["trust"] for note in (kept, dropped)] == ["trusted", "unreviewed"]
