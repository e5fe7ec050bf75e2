import os

import pytest

pytest.register_assert_rewrite("tests.compose.stack")

from tests.compose.stack import Stack, docker  # noqa: E402
from tests.support.api import unique  # noqa: E402
from tests.support.programs import absent, require_program  # noqa: E402


@pytest.fixture(scope="session")
def engine():
    require_program("docker")
    if docker("info", check=False).returncode or docker("compose", "version", check=False).returncode:
        absent("a running Docker engine, with Compose")


@pytest.fixture(scope="session")
def image(engine):
    """A tag that the first `docker compose up` builds."""
    yield (tag := unique("hivemindos-test"))
    docker("image", "rm", "--no-prune", tag, check=False)  # The dependencies' layer stays cached for the next run.


@pytest.fixture(scope="module")
def new_stack(image):
    stacks = []

    def make(**settings):
        stacks.append(Stack(image, os.environ.get("HIVE_BUILD_NETWORK", ""), **settings))
        return stacks[-1]

    yield make
    for stack in stacks:
        stack.remove()
