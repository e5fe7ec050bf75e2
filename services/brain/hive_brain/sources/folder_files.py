"""Which folders may be watched, and reading the files in one. No link inside it is followed."""

import os
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path

from hive_brain.feed.archives import is_junk
from hive_brain.feed.limits import Unreadable, check_size, kind_of

SETTLE_SECONDS = 3
_MOST_FILES = 100_000


@dataclass
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    closed_folders: list[str] = field(default_factory=list)


def checked_folder(path: str, ours: dict[str, Path]) -> Path:
    """`ours` names the folders that must stay out. Folders are compared by identity, not by spelling."""
    try:
        if not (folder := Path(path).expanduser()).is_absolute():
            raise Unreadable("Give the folder's full path, such as /home/you/Documents.")
        folder = folder.resolve(strict=True)
        os.scandir(folder).close()
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Unreadable(f"The folder cannot be opened ({cause}). Check its path, and that it is mounted.") from None
    for what, own in ours.items():
        if _holds(own, folder) or _holds(folder, own.resolve()):
            raise Unreadable(f"This folder is, holds or lies in {what}. Choose a folder that is apart from it.")
    return folder


def _holds(outer: Path, inner: Path) -> bool:
    return outer.exists() and any(one.exists() and one.samefile(outer) for one in (inner, *inner.parents))


def list_files(root: Path) -> Listing:
    listing = Listing()
    for folder, folders, names in os.walk(root, onerror=lambda error: listing.closed_folders.append(error.filename)):
        folders[:] = [name for name in folders if not is_junk(name)]
        for path in (Path(folder, name) for name in names if kind_of(name) and not is_junk(name)):
            try:
                facts = path.lstat()
            except FileNotFoundError:
                continue
            if stat.S_ISREG(facts.st_mode) and facts.st_size:
                listing.files[path.relative_to(root).as_posix()] = facts
        if len(listing.files) > _MOST_FILES:
            raise Unreadable(f"The folder holds more than {_MOST_FILES:,} documents. Watch its subfolders instead.")
    return listing


def stamp_of(facts: os.stat_result) -> str:
    return f"{facts.st_ino}:{facts.st_size}:{facts.st_mtime_ns}"


def read_settled(path: Path, listed: os.stat_result) -> bytes | None:
    """None while the file is being written. Copying may set `mtime` to anything, so `ctime` decides."""
    if abs(time.time() - listed.st_ctime) < SETTLE_SECONDS:
        return None
    check_size(listed.st_size)
    if path.resolve() != path:  # A link took the place of the file, or of a folder above it.
        return None
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        data = file.read(listed.st_size)
        return data if stamp_of(os.fstat(file.fileno())) == stamp_of(listed) else None
