"""The shipped compose.yaml as a project of the test's own, and fake servers on its network."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.api import Api, Owner, eventually, ok, unique
from tests.support.install import clean_environment, free_port

PROJECT = Path(__file__).parents[2]


def docker(*arguments, env=None, input="", check=True):
    ended = subprocess.run(["docker", *map(str, arguments)], env=env, input=input, capture_output=True, text=True)
    assert not check or ended.returncode == 0, f"docker {arguments}:\n{ended.stdout[-3000:]}{ended.stderr[-3000:]}"
    return ended


class Stack:
    def __init__(self, image, build_network, **settings):
        self.name, self.image, self.port = unique("hive-test"), image, free_port()
        self.network = f"{self.name}_default"
        self.url = f"http://127.0.0.1:{self.port}"
        self.anonymous = Api(self.url)
        self.environment = clean_environment(
            HIVE_IMAGE=image, HIVE_BUILD_NETWORK=build_network, HIVE_PORT=str(self.port), **settings
        )
        # A developer's own .env must not reach the test.
        self.command = ["compose", f"--file={PROJECT}/compose.yaml", f"-p={self.name}", "--env-file=/dev/null"]
        self._fakes = []

    def compose(self, *arguments, **options):
        return docker(*self.command, *arguments, env=self.environment, **options)

    def exec(self, service, *command, **options):
        return self.compose("exec", "-T", service, *command, **options)

    def up(self):
        self.compose("up", "--detach")
        for fake in self._fakes:
            docker("network", "connect", self.network, fake.name)
        self.wait_until_healthy()
        self.owner = Owner(self.url, self.exec("gateway", "hive", "token").stdout.strip())
        return self

    def down(self):
        """The fakes live on, and remember what they got."""
        for fake in self._fakes:
            docker("network", "disconnect", self.network, fake.name)
        self._down()

    def remove(self):
        print(self.compose("logs", "--tail", "40").stdout)
        for fake in self._fakes:
            docker("rm", "--force", fake.name)
        self.compose("kill", check=False)
        self._down("--volumes")

    def _down(self, *options):
        # Docker 20.10 sometimes miscounts a network's endpoints, and keeps the empty network. `up` reuses it.
        ended = self.compose("down", *options, check=False)
        assert ended.returncode == 0 or "has active endpoints" in ended.stderr, ended.stderr
        assert self.compose("ps", "--all", "--quiet").stdout.strip() == ""

    def health(self):
        with suppress(httpx.TransportError):
            return self.anonymous.get("/health").json()
        return {"status": "no answer"}

    def wait_until_healthy(self):
        eventually(lambda: self.health()["status"] == "ok", 180, "a healthy start")

    def containers(self, *services):
        """What `docker inspect` says of each."""
        ids = self.compose("ps", "--all", "--quiet", *services).stdout.split()
        return json.loads(docker("inspect", *ids).stdout)

    def fake(self, role):
        """Starts one of `fake_servers.ROLES` in a container."""
        self._fakes.append(fake := Fake(f"{self.name}-{role}", free_port()))
        python = ["--entrypoint", "python", "--user", "0", self.image, "-m", "tests.compose.fake_servers"]
        docker("create", "--name", fake.name, "--publish", f"127.0.0.1:{fake.port}:8000", *python, role)
        docker("cp", PROJECT / "tests", f"{fake.name}:/tests")
        docker("start", fake.name)
        docker("network", "connect", self.network, fake.name)
        eventually(fake.is_up)
        return fake


class Fake:
    def __init__(self, name, port):
        self.name, self.port = name, port
        self.url = f"http://{name}:8000"
        """As the stack reaches it."""
        self.control = Api(f"http://127.0.0.1:{port}")

    def received(self):
        return ok(self.control.get("/_received"))

    def is_up(self):
        with suppress(httpx.TransportError):
            return self.received() == []
        return False
