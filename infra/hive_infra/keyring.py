"""Makes each part's keys. A part's folder holds its own keys, and no other part's."""

from hive_core.home import Home
from hive_core.keys import derive, ensure_key, link_key, owner_token, write_private
from hive_core.settings import DATABASE_SERVICES, LINKED_PARTS


def make_keys(home: Home) -> None:
    """Safe to repeat: a key that exists is kept."""
    master = ensure_key(home.private("gateway") / "master.key")
    owner_token(home)
    ensure_key(home.private("providers") / "master.key")
    ensure_key(home.private("postgres") / "superuser.password")
    for service in DATABASE_SERVICES:
        ensure_key(home.private(service) / "database.password")
    derived = {home.private(part) / "link.key": link_key(master, part) for part in LINKED_PARTS}
    derived[home.private("work") / "broker.password"] = derive(master, "broker")
    for path, key in derived.items():
        if not path.exists() or path.read_text() != key:
            write_private(path, key)
