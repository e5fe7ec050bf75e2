"""`docker compose up` with nothing set but its port."""

import json
import re

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters

from tests.support.api import APP_REQUEST, eventually, ok, refused
from tests.support.main_job import run_main_job

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1200)]

KEYS = {
    "gateway": {"gateway/master.key", "gateway/owner.key", "gateway/database.password"},
    "work": {"work/link.key", "work/database.password", "work/broker.password"},
    "brain": {"brain/link.key", "brain/database.password"},
    "providers": {"providers/link.key", "providers/database.password", "providers/master.key"},
    "mail": {"mail/link.key", "mail/database.password"},
    "payments": {"payments/link.key", "payments/database.password"},
    "machine": {"machine/link.key"},
    "worker": {"worker/link.key", "work/database.password", "work/broker.password"},
}


@pytest.fixture(scope="module")
def stack(new_stack):
    return new_stack().up()


def by_service(stack):
    return {one["Config"]["Labels"]["com.docker.compose.service"]: one for one in stack.containers()}


def test_the_main_job_survives_kill_down_and_up(stack):
    model, receiver = stack.fake("main-job-model"), stack.fake("receiver")

    def restart():
        stack.compose("kill")
        stack.down()
        stack.up()

    run_main_job(stack.owner, model.url, receiver.url, receiver.received, restart)
    assert len(model.received()) == 4, "no model call is made twice, or while the run waits"


def test_first_sign_in_and_app_access_through_the_published_port(stack):
    pattern = re.escape(stack.url) + r"/setup\?code=(\S+)"
    code = eventually(lambda: re.search(pattern, stack.compose("logs", "gateway").stdout))[1]
    with httpx.Client(base_url=stack.url, trust_env=False) as browser:
        refused(browser.get("/api/status"), 401)
        form = {"code": code, "password": "correct horse battery staple"}
        assert browser.post("/setup", data=form, headers={"origin": stack.url}).status_code == 303
        assert ok(browser.get("/api/status"))["ready"]
    assert stack.owner.new_app("brain-read").call("brain.status")["pending"] >= 0
    through_a_proxy = APP_REQUEST | {"x-forwarded-for": "203.0.113.9"}
    refused(stack.anonymous.get("/api/app-access/requests", headers=through_a_proxy), 403, "local-only")


def test_commands_run_in_the_gateways_container(stack):
    assert json.loads(stack.exec("gateway", "hive", "call", "system.status").stdout)["ready"]


def test_hivemind_mcp_asks_once_and_is_remembered_after_down_and_up(stack):
    note = stack.owner.call("brain.save", title="Gate", text="The gate code is zebrafish.")
    command = [*stack.command, "exec", "-T", "gateway", "hivemind-mcp", "--name", "Editor"]
    bridge = StdioServerParameters(command="docker", args=command, env=stack.environment)

    def allow():
        [request] = eventually(lambda: stack.owner.call("apps.requests")["requests"])
        ok(stack.owner.post(f"/api/app-access/requests/{request['requestId']}/decision", json={"decision": "allow"}))

    async def read_the_note(must_ask):
        with anyio.fail_after(60):
            async with Client(bridge) as client, anyio.create_task_group() as meanwhile:
                if must_ask:
                    meanwhile.start_soon(anyio.to_thread.run_sync, allow)
                return (await client.call_tool("brain_read", {"id": note["id"]})).content[0].text

    assert "zebrafish" in anyio.run(read_the_note, True)
    stack.down()
    stack.up()
    assert "zebrafish" in anyio.run(read_the_note, False)


def test_each_container_holds_its_own_keys_and_no_others(stack):
    for service, keys in KEYS.items():
        assert set(stack.exec(service, "find", "/hive/private", "-type", "f", "-printf", "%P\n").stdout.split()) == keys
    mounts = {mount["Name"] for mount in by_service(stack)["machine"]["Mounts"] if mount["Type"] != "tmpfs"}
    assert mounts == {f"{stack.name}_machine-home", f"{stack.name}_machine-keys"}


def test_machine_shares_no_network_with_postgres_or_redis(stack):
    networks = {name: set(one["NetworkSettings"]["Networks"]) for name, one in by_service(stack).items()}
    assert networks["machine"] & networks["gateway"]
    assert not networks["machine"] & (networks["postgres"] | networks["redis"])


def test_containers_are_unprivileged_and_only_loopback_is_published(stack):
    for service in (*KEYS, "postgres", "redis"):
        status = dict(line.split(":\t", 1) for line in stack.exec(service, "cat", "/proc/1/status").stdout.splitlines())
        assert "0" not in status["Uid"].split() and status["NoNewPrivs"] == "1"
        assert int(status["CapBnd"], 16) == (1 << 19 if service == "machine" else 0)  # 19 is SYS_PTRACE.
    published = {
        (service, binding["HostIp"])
        for service, one in by_service(stack).items()
        for bindings in one["NetworkSettings"]["Ports"].values()
        for binding in bindings or ()
    }
    assert published == {("gateway", "127.0.0.1")}
    assert "NOAUTH" in stack.exec("redis", "redis-cli", "ping").stdout


def test_providers_knows_the_host_by_name(stack):
    assert "host.docker.internal" in stack.exec("providers", "cat", "/etc/hosts").stdout


def test_health_checks_pass_and_fail_for_a_part_that_is_cut_off(stack):
    def states():
        return {one["State"]["Health"]["Status"] for one in stack.containers(*KEYS, "postgres", "redis")}

    eventually(lambda: states() == {"healthy"}, 90)
    stack.compose("stop", "gateway")
    assert stack.exec("mail", "hive-healthcheck", "mail", check=False).returncode == 1
    stack.compose("start", "gateway")
    stack.wait_until_healthy()


def test_a_part_that_dies_is_started_again(stack):
    stack.exec("payments", "bash", "-c", "kill -9 $(cat /proc/1/task/1/children)", check=False)
    eventually(lambda: stack.containers("payments")[0]["RestartCount"] == 1)
    stack.wait_until_healthy()


def test_every_container_stops_by_itself_when_asked(stack):
    stack.compose("stop")
    assert {name: one["State"]["ExitCode"] for name, one in by_service(stack).items() if one["State"]["ExitCode"]} == {}
    stack.compose("start")
    stack.wait_until_healthy()
