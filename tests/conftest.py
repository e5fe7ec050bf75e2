import pytest

pytest.register_assert_rewrite("tests.support")

from tests.fakes.recording_server import RecordingServer  # noqa: E402
from tests.fakes.scripted_model import ScriptedModel  # noqa: E402
from tests.support.install import Install  # noqa: E402


@pytest.fixture(scope="session")
def hive(tmp_path_factory):
    """One running install for all tests that neither stop it nor need it empty."""
    install = Install(tmp_path_factory.mktemp("hive")).start()
    yield install
    install.stop()


@pytest.fixture
def new_hive(tmp_path_factory):
    """Makes installs of the test's own: `new_hive(HIVE_BIND="127.0.0.1").start()`."""
    installs = []

    def make(**settings):
        installs.append(Install(tmp_path_factory.mktemp("hive"), **settings))
        return installs[-1]

    yield make
    for install in installs:
        if install.process:
            install.stop()
            print(install.log)


@pytest.fixture
def owner(hive):
    return hive.owner


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def receiver(owner):
    """A recording server that the shared install may reach."""
    with RecordingServer() as server:
        owner.call("network.allow", host=server.host)
        yield server
        owner.attempt("network.remove", host=server.host)
