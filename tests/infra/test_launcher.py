"""`hive up` as a process: where it runs, what it restarts, and what it leaves behind."""

import os
import ssl
import stat
from contextlib import suppress

import httpx
import psutil
import pytest

from hive_core.settings import LINKED_PARTS
from tests.support.api import Api, eventually, ok, refused
from tests.support.install import Install, free_port, is_alive


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """With TLS on, in a home with an awkward name, under a folder that only its owner may enter."""
    folder = tmp_path_factory.mktemp("launcher") / "Zoë's files, 100% private"
    folder.mkdir(mode=0o700)
    install = Install(folder, HIVE_BIND="127.0.0.1", HIVE_TLS_PORT=str(free_port()))
    install.modes_before = modes_above(install.home)
    yield install.start()
    install.stop()


@pytest.fixture
def running(install):
    yield install if install.process.poll() is None else install.start()
    print(install.log)


def modes_above(home):
    return {folder: (folder.stat().st_mode, folder.stat().st_uid) for folder in home.parents}


def processes_of(install):
    """Found by their home and not by their parent, so that orphans count."""
    found = []
    for process in psutil.process_iter(["cmdline"], ad_value=[]):
        with suppress(psutil.Error):
            in_its_folder = process.cwd().startswith(str(install.folder))
            if (in_its_folder or str(install.home) in " ".join(process.info["cmdline"])) and is_alive(process):
                found.append(process)
    return found


def answer_of(install, agent):
    job = install.owner.call("subagents.run", task="Say OK", agent=agent, timeoutSeconds=90)
    return job["status"], job["result"]


def test_the_folders_above_the_home_stay_as_they_were_and_the_keys_are_private(running):
    assert modes_above(running.home) == running.modes_before
    assert [path for path in running.home.glob("private/**/*") if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert running.part("postgres").uids().real == (os.geteuid() or 65534)


def test_tls_serves_tokens_but_not_app_access(running):
    port = running.environment["HIVE_TLS_PORT"]
    trust = ssl.create_default_context(cafile=running.home / "private/gateway/tls.pem")
    with httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=trust, trust_env=False) as remote:
        assert ok(remote.get("/api/status", headers=running.owner.headers))["ready"]
        refused(remote.get("/api/status"), 401)
        refused(remote.get("/api/app-access/requests", headers={"x-hivemindos-app-request": "1"}), 403, "local-only")
    eventually(lambda: f"https://127.0.0.1:{port}" in running.log)


def test_two_installs_run_side_by_side_and_share_nothing(running, hive):
    agent = running.owner.new_agent()
    assert agent in str(running.owner.call("agents.list"))
    assert agent not in str(hive.owner.call("agents.list"))
    refused(Api(hive.url, running.owner.token).get("/api/status"), 401)


def test_a_second_start_on_the_same_home_is_refused_and_harms_nothing(running):
    postgres = running.part("postgres")
    second = running.command("hive", "up", "--port", str(free_port()))
    assert second.returncode != 0
    assert f"already running from {running.home}, at {running.url}" in second.stderr
    assert (running.home / "gateway.url").read_text() == running.url
    assert running.is_healthy() and is_alive(postgres)


def test_each_dead_child_is_started_again_and_work_goes_on(running, model):
    agent = running.owner.new_agent(model.url)
    for names in (LINKED_PARTS, ["gateway"], ["postgres"]):
        before = {running.part(name).pid for name in names}
        for name in names:
            running.kill_part(name)
        assert before.isdisjoint(running.part(name).pid for name in names)
        running.wait_until_healthy()
        assert answer_of(running, agent) == ("done", "OK")
    assert len(model.received) == 3


def test_kill_9_of_the_launcher_leaves_no_process_and_the_next_start_recovers(running, model):
    agent = running.owner.new_agent(model.url)
    assert len(processes_of(running)) > len(LINKED_PARTS)
    running.process.kill()
    running.process.wait()
    eventually(lambda: processes_of(running) == [], what="the end of every process")
    assert answer_of(running.start(), agent) == ("done", "OK")


def test_ctrl_c_leaves_no_process(running):
    logged = len(running.log)
    assert running.stop() == 0
    assert processes_of(running) == []
    assert "Traceback" not in running.log[logged:]


def test_a_first_start_that_is_interrupted_at_each_step_leaves_no_process_and_a_usable_home(new_hive):
    install = new_hive()

    def is_making_the_database():
        return any("--pwfile" in " ".join(process.info["cmdline"]) for process in processes_of(install))

    install.start(wait=False)
    eventually(is_making_the_database)
    install.process.kill()
    install.process.wait()
    eventually(lambda: processes_of(install) == [], what="the end of every process")
    for has_begun in (is_making_the_database, lambda: install.part("migrate"), lambda: install.part("worker")):
        install.start(wait=False)
        eventually(has_begun)
        assert install.stop() == 0
        assert processes_of(install) == []
    assert "Traceback" not in install.log
    assert install.start().owner.call("system.status")["ready"]
