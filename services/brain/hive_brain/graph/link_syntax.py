"""Finds the links in a note's Markdown, and spells names so that they can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_TARGET = 1000
_MAY_LINK = re.compile(r"\[\[|\]\((?!https?:|#)")
# Within a block. markdown-it's own inline parser takes minutes over a few megabytes of brackets.
_INLINE = re.compile(
    r"""
      \\.                                                    # An escaped character
    | (?P<ticks>`++) (?: .{1,5000}? (?<!`)(?P=ticks)(?!`) )?   # Code
    | <!-- (?:(?!<!--|-->).)*+ -->                           # A comment
    | \[\[ (?P<wiki> (?:(?!\[\[|\]\])[^\n])++ ) \]\] (?!\()
    | \]\( \s*+ (?: < (?P<spaced> [^<>\n]++ ) > | (?P<bare> (?: [^\s()] | \([^\s()]*+\) )++ ) )
      (?: \s++ (?: "[^"]*+" | '[^']*+' ) )? \s*+ \)
    """,
    re.VERBOSE | re.DOTALL,
)
_END_OF_NAME = re.compile(r"\\?\||#")
_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
# A list, because "Node.js" and "Release 1.2" are names of notes.
_ATTACHMENT = re.compile(
    r"\.(avif|bmp|gif|heic|ico|jpe?g|png|svg|tiff?|webp|3gp|flac|m4a|mp3|ogg|opus|wav|avi|mkv|mov|mp4|ogv|webm"
    r"|base|canvas|excalidraw|pdf|epub|docx?|pptx?|xlsx?|od[pst]|csv|tsv|json|txt|html?|zip|gz)$",
    re.IGNORECASE,
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()).casefold())


def fold_name(name: str) -> str:
    return fold(name).removesuffix(".md")


def key_of(name: str) -> str:
    """What a link shares with every name that could answer it: the part after the folders."""
    return fold_name(name).rpartition("/")[2][:200]


def links_in(text: str) -> dict[str, bool]:
    """Each target once, in order, and whether it can only mean a note."""
    found: dict[str, tuple[str, bool]] = {}
    for target, names_note in _written_links(text) if _MAY_LINK.search(text) else ():
        if len(target) <= _LONGEST_TARGET and key_of(target):
            first, was_note = found.get(fold_name(target), (target, False))
            found[fold_name(target)] = (first, was_note or names_note)
    return dict(found.values())


def _written_links(text: str) -> Iterator[tuple[str, bool]]:
    prose = (block.content for block in _block_parser().parse(text) if block.type == "inline")
    for match in chain.from_iterable(map(_INLINE.finditer, prose)):
        if match["wiki"]:
            target = _END_OF_NAME.split(match["wiki"], maxsplit=1)[0].strip()
            yield target, not _ATTACHMENT.search(target)
        elif (address := match["spaced"] or match["bare"]) and not _ELSEWHERE.match(address):
            target = unquote(address.partition("#")[0]).replace("\0", "")
            yield target, target.lower().endswith(".md")


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without references, since they would swallow a footnote such as `[^1]: [[Note]]`.
    parser = MarkdownIt("commonmark", {"maxNesting": 60}).disable("reference")
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser
