"""Opening the stack to the network."""

import json
import re
import ssl

import httpx
import pytest

from tests.compose.stack import docker
from tests.support.api import eventually, ok
from tests.support.install import free_port

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1200)]

ANOTHER_COMPUTER = """
import httpx, json, ssl, sys
url, code, token, certificate = sys.argv[1:]
trust = ssl.create_default_context(cadata=certificate)
first, second, program = (httpx.Client(base_url=url, verify=trust) for _ in range(3))
page, password = {"origin": url}, "correct horse battery staple"
def ask(**headers):
    body = {"appName": "Far away", "capabilities": ["brain-read"]}
    headers["x-hivemindos-app-request"] = "1"
    return program.post("/api/app-access/requests", json=body, headers=headers).json().get("code")
print(json.dumps({
    "setup": first.post("/setup", data={"code": code, "password": password}, headers=page).status_code,
    "signed out": second.get("/api/status").status_code,
    "sign-in": second.post("/sign-in", data={"password": password}, headers=page).status_code,
    "signed in": second.get("/api/status").status_code,
    "REST": program.get("/api/status", headers={"authorization": "Bearer " + token}).status_code,
    "app access": ask(),
    "app access as localhost": ask(host="localhost"),
}))
"""


@pytest.fixture(scope="module")
def stack(new_stack):
    return new_stack(HIVE_BIND="127.0.0.1", HIVE_TLS_PORT=str(free_port()), HIVE_HOSTS="hive.test").up()


@pytest.fixture(scope="module")
def certificate(stack):
    return stack.exec("gateway", "sed", "-n", "/BEGIN CERTIFICATE/,$p", "/hive/private/gateway/tls.pem").stdout


def test_another_container_signs_in_and_calls_over_tls_but_gets_no_app_access(stack, certificate):
    link = rf"https://127.0.0.1:{stack.environment['HIVE_TLS_PORT']}/setup\?code=(\S+)"
    code = eventually(lambda: re.search(link, stack.compose("logs", "gateway").stdout))[1]
    address = stack.containers("gateway")[0]["NetworkSettings"]["Networks"][stack.network]["IPAddress"]
    python = ["--network", stack.network, "--add-host", f"hive.test:{address}", "--entrypoint", "python", stack.image]
    arguments = ["https://hive.test:8443", code, stack.owner.token, certificate]
    assert json.loads(docker("run", "--rm", *python, "-c", ANOTHER_COMPUTER, *arguments).stdout) == {
        "setup": 303,
        "signed out": 401,
        "sign-in": 303,
        "signed in": 200,
        "REST": 200,
        "app access": "local-only",
        "app access as localhost": "local-only",
    }


def test_tls_is_published_where_hive_bind_and_hive_tls_port_say(stack, certificate):
    url = f"https://127.0.0.1:{stack.environment['HIVE_TLS_PORT']}/api/status"
    trust = ssl.create_default_context(cadata=certificate)
    assert ok(httpx.get(url, verify=trust, headers=stack.owner.headers, trust_env=False))["ready"]


def test_a_malformed_setting_stops_the_start(new_stack):
    broken = new_stack(HIVE_TRUSTED_PROXIES="everyone")
    assert broken.compose("up", "--detach", check=False).returncode != 0
    assert "HIVE_TRUSTED_PROXIES takes ranges" in broken.compose("logs", "init").stdout
