"""Makes each part's keys. A part's folder holds its own keys, and no other part's."""

from pathlib import Path

from hive_core.home import Home
from hive_core.keys import ensure_key, link_key, owner_token, write_private
from hive_core.settings import DATABASE_SERVICES, LINKED_PARTS


def make_keys(home: Home) -> None:
    """Safe to repeat: a key that exists is kept."""
    master = ensure_key(home.private("gateway") / "master.key")
    owner_token(home)
    ensure_key(home.private("providers") / "master.key")
    ensure_key(home.private("postgres") / "superuser.password")
    ensure_key(home.private("work") / "broker.password")
    for service in DATABASE_SERVICES:
        ensure_key(home.private(service) / "database.password")
    for part in LINKED_PARTS:
        keep_private(home.private(part) / "link.key", link_key(master, part))


def keep_private(path: Path, text: str) -> None:
    """Keeps a file that follows from other keys up to date."""
    if not path.exists() or path.read_text() != text:
        write_private(path, text)
