"""The ways to install without Docker, each in a new environment outside the checkout."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.fakes.main_job_model import main_job_script
from tests.fakes.recording_server import RecordingServer
from tests.support.api import eventually
from tests.support.install import Install, is_alive
from tests.support.main_job import run_main_job
from tests.support.programs import absent, require_program

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def folder():
    """Not `tmp_path`, which another user cannot enter."""
    with tempfile.TemporaryDirectory(prefix="hive-install-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def run(*command, cwd):
    ended = subprocess.run(command, cwd=cwd, capture_output=True, text=True, umask=0o022)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def new_environment(folder, python=sys.executable):
    run(python, "-m", "venv", "venv", cwd=folder)
    return folder / "venv" / "bin"


def python_for(user):
    """This one may lie in a private folder, such as root's home."""
    for python in (Path(sys.executable).resolve(), "/usr/bin/python3"):
        try:
            check = "import ensurepip, sys; assert sys.version_info >= (3, 11)"
            subprocess.run([python, "-c", check], user=user, cwd="/", check=True, capture_output=True)
            return python
        except (OSError, subprocess.CalledProcessError):
            continue
    return absent("a Python 3.11 with venv that an ordinary user can run")


def assert_serves_its_pages(install):
    page = install.anonymous.get("/sign-in", follow_redirects=True)
    assert page.status_code == 200 and "<html" in page.text
    stylesheet = install.anonymous.get("/static/" + page.text.split('href="/static/')[1].split('"')[0])
    assert stylesheet.status_code == 200 and stylesheet.content


def assert_does_the_main_job(install, model):
    def crash_and_start():
        install.crash()
        install.start()

    model.script = main_job_script
    try:
        assert_serves_its_pages(install.start())
        with RecordingServer() as receiver:
            received = receiver.received
            run_main_job(install.owner, model.url, receiver.url, lambda: list(map(vars, received)), crash_and_start)
        processes = install.processes()
    finally:
        exit_code = install.stop()
        print(install.log)
    assert exit_code == 0 and not any(map(is_alive, processes))


def test_an_ordinary_user_does_the_main_job_from_a_wheel(folder, model):
    user = pwd.getpwnam("daemon").pw_uid if os.geteuid() == 0 else None
    bin = new_environment(folder, python_for(user))
    run(bin / "pip", "wheel", "--no-deps", PROJECT, cwd=folder)
    [wheel] = folder.glob("hivemindos-*.whl")
    tracked = run("git", "ls-files", "*/hive_*/*", ":!tests", cwd=PROJECT).splitlines()
    assert {name[name.index("hive_") :] for name in tracked} <= set(zipfile.ZipFile(wheel).namelist())
    run(bin / "pip", "install", wheel, cwd=folder)

    theirs = folder / "user"
    theirs.mkdir(mode=0o700)
    os.chown(theirs, user or -1, -1)
    assert_does_the_main_job(Install(theirs, bin, user, HOME=str(theirs)), model)


def test_the_main_job_from_a_git_install(folder, model):
    bin = new_environment(folder)
    run(bin / "pip", "install", f"git+{PROJECT.as_uri()}", cwd=folder)
    assert_does_the_main_job(Install(folder, bin), model)


def test_make_run_in_a_fresh_clone_with_only_python(folder):
    clone = folder / "a clone"
    run("git", "clone", PROJECT, clone, cwd=folder)
    make = require_program("make")
    without_uv = os.pathsep.join(entry for entry in os.get_exec_path() if not shutil.which("uv", path=entry))
    install = Install(folder, clone / ".venv" / "bin", PATH=without_uv)

    for is_first in (True, False):
        with (folder / "log").open("wb") as log:
            environment = install.environment | {"HIVE_PORT": str(install.port)}
            install.process = subprocess.Popen(
                [make, "run"], cwd=clone, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            eventually(lambda: install.process.poll() is not None or "is ready at" in install.log, 900)
            assert install.is_healthy(), install.log
            assert ("Installing" in install.log) == is_first
            assert_serves_its_pages(install)
            processes = install.processes()
        finally:
            install.stop()
        assert not any(map(is_alive, processes))
    assert run("git", "status", "--porcelain", cwd=clone) == ""
