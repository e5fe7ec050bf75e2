"""Finds the links in a note's Markdown, and spells names so that they can be compared."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_LONGEST_TARGET = 1000
_MAY_LINK = re.compile(r"\[\[|\]\((?!https?:|#)")
_WIKILINK = re.compile(r"!?\[\[((?:(?!\[\[|\]\])[^\n]){1,2000})\]\](?!\()")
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
    if not _MAY_LINK.search(text):
        return {}
    parser = _parser()
    found: dict[str, tuple[str, bool]] = {}
    for block in parser.parse(text):
        if block.type != "inline" or not _MAY_LINK.search(block.content):
            continue
        for token in parser.inline.parse(block.content, parser, {}, []):
            address = str(token.attrs.get("href") or token.attrs.get("src") or "")
            if token.type == "wikilink":
                target = _END_OF_NAME.split(token.content, maxsplit=1)[0].strip()
                names_note = not _ATTACHMENT.search(target)
            elif address and not _ELSEWHERE.match(address):
                target = unquote(address.partition("#")[0]).replace("\0", "")
                names_note = target.lower().endswith(".md")
            else:
                continue
            if key_of(target) and len(target) <= _LONGEST_TARGET:
                first, was_note = found.get(fold_name(target), (target, False))
                found[fold_name(target)] = (first, was_note or names_note)
    return dict(found.values())


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without references, since they would swallow a footnote such as `[^1]: [[Note]]`.
    options: dict[str, Any] = {"maxNesting": 60}
    parser = MarkdownIt("commonmark", options).disable(["reference", "emphasis"])
    parser.core.ruler.enableOnly(["normalize", "block"])  # Only blocks that may hold a link are parsed further.
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser


def _wikilink(state: "StateInline", silent: bool) -> bool:
    if not (match := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wikilink", "", 0).content = match[1]
    state.pos = match.end()
    return True
