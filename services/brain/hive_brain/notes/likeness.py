"""What is stored with each note so that an index finds its copies and near copies.

A note's words fall into four parts by their hash, and each pair of parts makes a key. A changed word touches at most
two parts, so one key always survives it. Only a part's two lowest hashes count, so a long note bears more changes.
"""

import hashlib
import re
import struct
from datetime import datetime
from itertools import combinations
from typing import Any, Protocol
from zlib import crc32

KEYS = tuple(f"likeness_{number}" for number in range(6))
_CHARACTERS = 20_000
_SAMPLE = 64
# Scripts that are written without spaces count by the character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")


class Content(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def tags(self) -> list[str]: ...
    @property
    def date(self) -> datetime | None: ...


def fingerprint(note: Content) -> bytes:
    described = (note.title, note.type, sorted(note.tags), note.date and note.date.timestamp())
    return hashlib.sha256(f"{described!a}{note.text}".encode(errors="replace")).digest()[:16]


def likeness(note: Content) -> dict[str, Any]:
    """The values of a note's `fingerprint`, `word_sample` and key columns."""
    words = set(_WORD.findall(f"{note.title} {note.text[:_CHARACTERS]}".casefold()))
    sample = sorted({crc32(word.encode()) for word in words})[:_SAMPLE]
    parts = [[word for word in sample if word % 4 == part][:2] for part in range(4)]
    keys = (crc32(_packed(one + other)) >> 1 for one, other in combinations(parts, 2))
    return {"fingerprint": fingerprint(note), "word_sample": _packed(sample), **dict(zip(KEYS, keys, strict=True))}


def overlap(one: bytes, other: bytes) -> float:
    """The share of two notes' words that both have, from their samples. It is exact for short notes."""
    first, second = (set(struct.unpack(f"<{len(sample) // 4}I", sample)) for sample in (one, other))
    either = sorted(first | second)[:_SAMPLE]
    return len(first.intersection(second, either)) / len(either) if either else 0


def _packed(hashes: list[int]) -> bytes:
    return struct.pack(f"<{len(hashes)}I", *hashes)
