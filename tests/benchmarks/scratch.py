"""A scratch install that has a vault of its own, with embeddings on."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.api import eventually
from tests.support.install import Install


@contextmanager
def scratch_install():
    """Gives it before its first start."""
    with tempfile.TemporaryDirectory(prefix="hive-bench-") as folder:
        vault = Path(folder) / "vault"
        vault.mkdir()
        hive = Install(Path(folder), HIVE_VAULT=str(vault), HIVE_EMBEDDINGS="on")
        hive.vault = vault
        hive.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        try:
            yield hive
        finally:
            if hive.process:
                hive.stop()


@contextmanager
def running_install():
    with scratch_install() as hive:
        load_model(hive.start())
        yield hive


def load_model(hive):
    """The first note makes the brain fetch and load its model, which no figure should include."""
    app = hive.owner.new_app("brain-write")
    note = app.call("brain.save", title="First", text="This note loads the model.")
    eventually(lambda: hive.owner.call("brain.status")["pending"] == 0, 600, "the model's download")
    require_embeddings(hive)
    app.call("brain.delete", id=note["id"])


def require_embeddings(hive):
    """Without the model nothing is pending either, and keyword figures would pass for hybrid ones."""
    status = hive.owner.call("brain.status")
    if not status["byMeaning"]:
        raise SystemExit(f"No hybrid figures can be measured, as search by meaning is off: {status['reason']}")
