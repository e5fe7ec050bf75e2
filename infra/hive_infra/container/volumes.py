"""The `init` container's job: make the keys, and hand each volume to the user that its container runs as."""

import os
import re
from pathlib import Path

from hive_core.errors import StartupError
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
    brain_user = _brain_user()
    make_keys(home)
    # Workers use the tables and the queue of `work`, but must not be able to pose as it: no link key.
    for name in ("database.password", "broker.password"):
        keep_private(_WORK_KEYS_FOR_WORKERS / name, read_key(home.private("work") / name))
    password = read_key(home.private("work") / "broker.password")
    keep_private(home.private("redis") / "redis.conf", f'requirepass {password}\nsave ""\n')

    for folder in (*(home.root / "private").iterdir(), _WORK_KEYS_FOR_WORKERS):
        group, mode = (_SERVER_GROUP, 0o750) if folder.name in ("postgres", "redis") else (_USER, 0o700)
        if folder.name == "brain" and brain_user[0] != _USER:
            mode = 0o750  # The brain then reads its keys through our group.
        for path in (*folder.iterdir(), folder):
            if not path.is_symlink():  # The gateway can write to its folder, and must not steer root elsewhere.
                os.chown(path, _USER, group)
                path.chmod(mode if path.is_dir() else mode & 0o666)
    for folder in _HOMES.iterdir():
        if folder.name in ("brain", "vault"):
            _hand_over(folder, *brain_user)
        else:
            os.chown(folder, _USER, _USER)


def _brain_user() -> tuple[int, int]:
    """The brain runs as the owner of the vault, so that each can edit the other's files."""
    text = os.environ.get("HIVE_VAULT_USER") or f"{_USER}:{_USER}"
    if not (found := re.fullmatch(r"([1-9][0-9]{0,8}):([0-9]{1,9})", text)):
        raise StartupError(
            f"HIVE_VAULT_USER must be the ids of a user other than root and a group, such as 1026:100, not {text!r}."
        )
    return int(found[1]), int(found[2])


def _hand_over(volume: Path, user: int, group: int) -> None:
    if (volume.stat().st_uid, volume.stat().st_gid) != (user, group):
        for _, folders, files, handle in os.fwalk(volume):
            for name in (*folders, *files):
                os.chown(name, user, group, dir_fd=handle, follow_symlinks=False)
        os.chown(volume, user, group)
