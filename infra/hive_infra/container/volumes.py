"""The `init` container's job: make the keys, and hand each volume to the user that its container runs as."""

import os
from pathlib import Path

from hive_core.home import Home
from hive_core.keys import read_key
from hive_core.settings import whole_number
from hive_infra.keyring import keep_private, make_keys

_HOMES = Path("/volumes/homes")
_VAULT = Path("/volumes/vault")
_WORK_KEYS_FOR_WORKERS = Path("/volumes/work-keys-for-workers")
_SERVER_GROUP = 999
"""The group of both the Postgres and the Redis image."""


def prepare_volumes(home: Home) -> None:
    """Safe to repeat, also while the other containers run."""
    user, group = whole_number("HIVE_UID", 1000), whole_number("HIVE_GID", 1000)
    make_keys(home)
    # Workers use the tables and the queue of `work`, but must not be able to pose as it: no link key.
    for name in ("database.password", "broker.password"):
        keep_private(_WORK_KEYS_FOR_WORKERS / name, read_key(home.private("work") / name))
    password = read_key(home.private("work") / "broker.password")
    keep_private(home.private("redis") / "redis.conf", f'requirepass {password}\nsave ""\n')

    for folder in (*(home.root / "private").iterdir(), _WORK_KEYS_FOR_WORKERS):
        for_a_server = folder.name in ("postgres", "redis")
        for path in (*folder.iterdir(), folder):
            os.chown(path, user, _SERVER_GROUP if for_a_server else group, follow_symlinks=False)
            if not path.is_symlink():
                path.chmod((0o750 if for_a_server else 0o700) & (0o777 if path.is_dir() else 0o666))
    for folder in _HOMES.iterdir():
        _give(folder, user, group)
    # A folder of the owner's keeps its owner, unless Docker has only just made it.
    if not os.environ.get("HIVE_VAULT") or (_VAULT.stat().st_uid == 0 and not any(_VAULT.iterdir())):
        _give(_VAULT, user, group)


def _give(folder: Path, user: int, group: int) -> None:
    if (folder.stat().st_uid, folder.stat().st_gid) != (user, group):
        # fwalk follows no link, even one swapped in meanwhile: `machine` runs other people's code in its home.
        for _, folders, files, descriptor in os.fwalk(folder):
            for name in (*folders, *files):
                os.chown(name, user, group, dir_fd=descriptor, follow_symlinks=False)
        os.chown(folder, user, group)  # Last, so that an interrupted change is done again.
