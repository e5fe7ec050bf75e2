"""A host folder as the vault, owned by a user that the image does not know."""

import os

import pytest

from tests.support.api import eventually

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1200)]


def test_a_folder_of_another_user_is_read_and_then_written_as_that_user(new_stack, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Gate.md").write_text("The gate code is zebrafish.")
    vault.chmod(0o755)
    if os.getuid() == 0:
        os.chown(vault, 1026, 100)
    user = (vault.stat().st_uid, vault.stat().st_gid)
    stack = new_stack(HIVE_VAULT=str(vault)).up()

    eventually(lambda: stack.owner.call("brain.search", query="zebrafish")["hits"])
    stack.owner.call("brain.save", title="Boiler", text="Serviced in March.")
    setting = "{}:{}".format(*user)
    if user[0] != 1000:
        assert f"HIVE_VAULT_USER={setting}" in stack.owner.call("vault.status")["problems"][0]

    stack.environment["HIVE_VAULT_USER"] = setting
    stack.up()
    saved = vault / "Saved notes" / "Boiler.md"
    eventually(saved.exists)
    assert saved.stat().st_uid == vault.stat().st_uid == user[0]
    (vault / "Gate.md").write_text("The gate code is axolotl.")
    eventually(lambda: stack.owner.call("brain.search", query="axolotl")["hits"])
    status = stack.owner.call("vault.status")
    assert (status["path"], status["problems"], status["files"]) == (str(vault), [], 2)
