"""A note's Markdown as HTML that runs nothing and loads nothing, whoever wrote it."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_WIKILINK = re.compile(r"!?\[\[([^\[\]\n]{1,1000})\]\]")
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)


def note_html(text: str, outgoing: Sequence[Mapping[str, Any]]) -> Markup:
    """`outgoing` is from `brain.links`."""
    ids = {link["target"].casefold(): link["id"] for link in outgoing}
    return Markup(_parser().render(text.replace("\f", "\n"), {"ids": ids}))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"html": False, "breaks": True})
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    for cell in ("th", "td"):  # Their alignment is an inline style, which the page's policy refuses.
        parser.add_render_rule(f"{cell}_open", lambda _, tokens, at, *rest: f"<{tokens[at].tag}>")
    return parser


def _wikilink(state: "StateInline", silent: bool) -> bool:
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        target, _, label = found[1].replace("\\|", "|").partition("|")
        state.push("link_open", "a", 1).attrSet("href", quote(target))
        state.push("text", "", 0).content = label or target
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _link(_: object, tokens: "Sequence[Token]", at: int, options: object, env: dict[str, Any]) -> str:
    return _anchor(str(tokens[at].attrGet("href")), env["ids"])


def _image(_: object, tokens: "Sequence[Token]", at: int, options: object, env: dict[str, Any]) -> str:
    """Loading an image would tell its server that the note was read."""
    address = str(tokens[at].attrGet("src"))
    return f"{_anchor(address, {})}Image: {escape(tokens[at].content or address[:100])}</a>"


def _anchor(address: str, ids: Mapping[str, str | None]) -> str:
    if _OUTSIDE.match(address):
        return f'<a href="{escape(address)}" rel="noopener noreferrer nofollow" target="_blank">'
    name = unquote(address).partition("#")[0].strip().casefold()
    id = ids.get(name) or ids.get(name.removesuffix(".md"))
    return f'<a href="/brain/notes/{escape(id)}">' if id else '<a class="dangling">'
