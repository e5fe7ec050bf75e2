"""A start that cannot work says why, in one message, and changes nothing."""

import socket

import pytest

from tests.support.install import free_port


def refusal(install, port=None, **environment):
    ended = install.command("hive", "up", "--port", str(port or install.port), **environment)
    assert ended.returncode == 78, ended.stderr
    assert "Traceback" not in ended.stderr
    return ended.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HIVE_TRUSTED_PROXIES", "172.18.0.0/99"),
        ("HIVE_BIND", "everywhere"),
        ("HIVE_WORKER_SLOTS", "many"),
        ("HIVE_LOG_LEVEL", "loud"),
    ],
)
def test_a_malformed_setting_is_named_before_anything_is_made(new_hive, name, value):
    install = new_hive()
    assert name in refusal(install, **{name: value})
    assert not install.home.exists()


def test_a_port_in_use(new_hive):
    with socket.create_server(("127.0.0.1", port := free_port())):
        message = refusal(new_hive(), port)
    assert f"port {port} is in use" in message and "--port" in message


def test_a_home_that_is_a_file(new_hive):
    install = new_hive()
    install.home.write_text("mine")
    assert "cannot be used as the home" in refusal(install)
    assert install.home.read_text() == "mine"


def test_a_wrong_master_key_and_a_database_from_a_newer_release(new_hive):
    install = new_hive().start()
    agent = install.owner.new_agent()
    install.stop()

    for service in ("gateway", "providers"):
        key = install.home / "private" / service / "master.key"
        right = key.read_text()
        key.write_text("0" * 64)
        assert f"{key} is not the key that this database was encrypted with" in refusal(install)
        key.write_text(right)
    assert agent in str(install.start().owner.call("agents.list"))

    with install.database("work") as db:
        db.execute("UPDATE alembic_version SET version_num = 'work_9999' WHERE version_num LIKE 'work%'")
    install.stop()
    assert "The work data was written by a newer release" in refusal(install)
