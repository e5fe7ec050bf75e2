"""The `init` container's job: make the keys, and hand each volume to the user that its container runs as."""

import os
from pathlib import Path

from hive_core.home import Home
from hive_core.keys import read_key
from hive_infra.keyring import keep_private, make_keys

_HOMES = Path("/volumes/homes")
_WORK_KEYS_FOR_WORKERS = Path("/volumes/work-keys-for-workers")
_USER = 1000
"""The user and the group of our own image."""
_SERVER_GROUP = 999
"""The group of both the Postgres and the Redis image."""


def prepare_volumes(home: Home) -> None:
    """Safe to repeat, also while the other containers run."""
    make_keys(home)
    # Workers use the tables and the queue of `work`, but must not be able to pose as it: no link key.
    for name in ("database.password", "broker.password"):
        keep_private(_WORK_KEYS_FOR_WORKERS / name, read_key(home.private("work") / name))
    password = read_key(home.private("work") / "broker.password")
    keep_private(home.private("redis") / "redis.conf", f'requirepass {password}\nsave ""\n')

    for folder in (*(home.root / "private").iterdir(), _WORK_KEYS_FOR_WORKERS):
        group, mode = (_SERVER_GROUP, 0o750) if folder.name in ("postgres", "redis") else (_USER, 0o700)
        for path in (*folder.iterdir(), folder):
            if not path.is_symlink():  # The gateway can write to its folder, and must not steer root elsewhere.
                os.chown(path, _USER, group)
                path.chmod(mode if path.is_dir() else mode & 0o666)
    for folder in _HOMES.iterdir():
        os.chown(folder, _USER, _USER)
