"""Where the bridge keeps what it remembers. Several bridges may share these files, so they are locked."""

import fcntl
import hashlib
import json
import os
from pathlib import Path
from typing import IO

from hive_cli.install import Install, setting


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def state_folder(install: Install) -> Path:
    if install.home:
        folder = install.home.root / "apps"
    else:  # Not the default home: that would make one where there is none.
        state = Path(setting("XDG_STATE_HOME") or "~/.local/state").expanduser()
        folder = state / "hivemindos" / "apps" / digest(install.url)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def try_lock(path: Path) -> IO[str] | None:
    """The file, made if need be and locked until it is closed. None if another task or bridge has it."""
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
