"""Tells which note a new or changed file is, when files have been moved about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath

from hive_brain.vault.tables import VaultFileRow

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
_COMPARED_CHARACTERS, _RARE, _CANDIDATES = 20_000, 20, 5
_ALIKE, _ALIKE_WITH_A_HINT = 0.6, 0.4


def by_bytes_and_path(hashes: Mapping[str, str | None], rows: Collection[VaultFileRow]) -> dict[str, str]:
    """Note ids by path. A blank file has no hash here, since all blank files are alike."""
    owners = {row.path: row.note_id for row in rows}
    found = _by_bytes(hashes, rows)
    # A note leaves a path that still exists only if another note moved in, and takes another's only if that one left.
    homes, places = {id: path for path, id in owners.items()}, {id: path for path, id in found.items()}
    doubted = list(found)
    while doubted:
        if (path := doubted.pop()) not in found:
            continue
        id, home = found[path], homes[found[path]]
        if (home in hashes and home not in found) or (path in owners and owners[path] not in places):
            del found[path], places[id]
            doubted += [home, places.get(owners.get(path, ""), "")]
    found |= {path: id for path, id in owners.items() if path in hashes and path not in found and id not in places}
    taken = set(found.values())
    rest = {path: hash for path, hash in hashes.items() if path not in found}
    return found | _by_bytes(rest, [row for row in rows if row.note_id not in taken])


def _by_bytes(hashes: Mapping[str, str | None], rows: Collection[VaultFileRow]) -> dict[str, str]:
    found: dict[str, str] = {}
    left = {row.note_id: row for row in rows}
    keys: list[Callable[[str, str | None], object]] = [
        lambda path, hash: (path, hash),
        lambda path, hash: (PurePosixPath(path).name, hash),
        lambda path, hash: hash,
    ]
    for key in keys:
        waiting = defaultdict(list)
        for row in left.values():
            waiting[key(row.path, row.file_hash)].append(row.note_id)
        for path, hash in hashes.items():
            if hash and path not in found and (ids := waiting.get(key(path, hash))):
                found[path] = left.pop(ids.pop()).note_id
    return found


def words(text: str) -> frozenset[int]:
    return frozenset(map(hash, _WORD.findall(text[:_COMPARED_CHARACTERS].lower())))


class Likeness:
    """Finds the vanished note that a new file is an edit of, without comparing every pair."""

    def __init__(self) -> None:
        self._words: dict[str, frozenset[int]] = {}
        self._holders: dict[object, list[str]] = defaultdict(list)
        self._blank: set[tuple[str, str]] = set()

    def add(self, row: VaultFileRow, text: str) -> None:
        self._words[row.note_id] = words(text)
        self._blank.update([] if row.text_hash else [(row.note_id, hint) for hint in _hints(row.path, row.stamp)])
        for key in (*self._words[row.note_id], *_hints(row.path, row.stamp)):
            if len(self._holders[key]) <= _RARE:
                self._holders[key].append(row.note_id)

    def scores(self, path: str, stamp: str, text: str) -> list[tuple[float, str, str]]:
        new = words(text)
        hinted = {id for hint in _hints(path, stamp) for id in self._holders.get(hint, ())}
        votes = Counter(id for word in new if len(ids := self._holders.get(word, ())) <= _RARE for id in ids)
        found = []
        for id in hinted | {id for id, _ in votes.most_common(_CANDIDATES)}:
            score = 2 * len(new & self._words[id]) / (len(new) + len(self._words[id]) or 1)
            if score >= (_ALIKE_WITH_A_HINT if id in hinted else _ALIKE):
                found.append((score, path, id))
            elif not text.strip() and (hints := sum((id, hint) in self._blank for hint in _hints(path, stamp))):
                found.append((hints / 10, path, id))  # A blank note has only its name and inode to be known by.
        return found


def _hints(path: str, stamp: str) -> tuple[str, str]:
    """The name and the inode. Neither is proof: a new file often gets the inode of one just deleted."""
    return PurePosixPath(path).name, stamp.partition(":")[0]
