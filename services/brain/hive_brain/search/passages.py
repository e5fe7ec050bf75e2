"""Cuts a note into passages, which make excerpts, and groups them into sections, which are ranked."""

import re
from collections.abc import Iterator
from itertools import islice

_PASSAGES_IN_SECTION = 32
_PASSAGE = re.compile(
    r"""
      .{1,260} \Z
    | .{80,260} (?: [.!?]\s | [。！？] | \n\n )
    | .{80,260} \n
    | .{1,260} \s
    | .{1,260} [^\w]
    | (?P<cut> .{1,260} )
    """,
    re.DOTALL | re.VERBOSE,
)


def passages(text: str) -> Iterator[tuple[str, str]]:
    """Each passage, and the text to take its terms from: after a cut inside a word, that runs one letter on."""
    for found in _PASSAGE.finditer(text):
        yield found[0], text[found.start() : found.end() + 1] if found["cut"] else found[0]


def sections(text: str) -> Iterator[list[tuple[str, str]]]:
    """Most notes are one section. An empty note has an empty one, so that its title is found."""
    remaining = passages(text)
    yield list(islice(remaining, _PASSAGES_IN_SECTION))
    while section := list(islice(remaining, _PASSAGES_IN_SECTION)):
        yield section
