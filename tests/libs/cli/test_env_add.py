import os
import pty
import subprocess

import pytest

from tests.support.api import unique
from tests.support.install import BIN

SECRET = "sk-$HOME=${HOME}#9f3a"


@pytest.fixture
def key():
    return unique("KEY").replace("-", "_")


@pytest.fixture
def stored(owner, model):
    """No route returns a value, so this shows it to a model endpoint."""

    def value_of(key):
        id = owner.new_agent(model.url, key_name=key)
        owner.call("models.test", id=id)
        return model.received[-1].headers["authorization"].removeprefix("Bearer ")

    return value_of


def env_add(hive, *words, succeeds=True, **options):
    done = hive.command("hive-env-add", *words, **options)
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "9f3a" not in done.stdout + done.stderr
    return done.stdout + done.stderr


def test_each_form_saves_the_value_without_printing_it(hive, key, stored):
    env_add(hive, f"{key}={SECRET}1")
    assert stored(key) == f"{SECRET}1"
    env_add(hive, key, f"{SECRET}2")
    assert stored(key) == f"{SECRET}2"
    env_add(hive, key, input=f"{SECRET}3\r\n")
    assert stored(key) == f"{SECRET}3"
    assert key in env_add(hive, "--list").split()
    env_add(hive, "--remove", key)
    assert key not in env_add(hive, "--list").split()


def test_the_prompt_does_not_echo(hive, key, stored):
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    with subprocess.Popen([BIN / "hive-env-add", key], env=hive.environment, start_new_session=True, **streams):
        assert b"(hidden)" in os.read(keyboard, 1000)
        os.write(keyboard, f"{SECRET}\n".encode())
    assert b"9f3a" not in os.read(keyboard, 1000)
    os.close(keyboard)
    os.close(terminal)
    assert stored(key) == SECRET


@pytest.mark.parametrize("words", [[SECRET], ["KEY", "two", SECRET], ["KEY", f"-{SECRET}"], ["KEY"], []])
def test_a_mistake_does_not_print_the_value(hive, words):
    assert "Traceback" not in env_add(hive, *words, succeeds=False)


def test_a_file_as_people_save_it(hive, key, stored, tmp_path):
    lines = [
        f"export {key}_A={SECRET} # mine",
        "# a comment",
        "",
        f'  {key}_B = "{SECRET} b"',
        f"{key}_C='{SECRET}'",
        f"{key}_EMPTY=",
    ]
    (tmp_path / ".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert "Line 6 has no value" in env_add(hive, "--file", tmp_path / ".env")
    assert [stored(f"{key}_{end}") for end in "ABC"] == [SECRET, f"{SECRET} b", SECRET]


def test_unreadable_lines_are_named_and_nothing_is_saved(hive, key, tmp_path):
    said = env_add(hive, "--file", "-", input=f'{key}=fine\n\n\n{SECRET}\nA: 9f3a\nB="9f3a\n', succeeds=False)
    assert [line.split()[1] for line in said.splitlines()[:-1]] == ["4", "5", "6"]
    (tmp_path / ".env").write_text(f"{key}=fine", encoding="utf-16")
    assert "Save it as UTF-8" in env_add(hive, "--file", tmp_path / ".env", succeeds=False)
    assert key not in env_add(hive, "--list")
