"""Renders a turn's Markdown so that it stays text: no raw HTML, no image, no live link, and no word hidden."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from traitgraph.web.highlights import Highlight, Highlighter

_LONGEST = 30_000
_MAY_BE_MARKDOWN = re.compile(r"[*`|]|~~|\]\(|(?<!\w)_|^[ \t]*(?:[#>+-]|\d+[.)])", re.MULTILINE)
_NOT_A_LETTER = re.compile(r"[\W_]+")


class _Parser(MarkdownIt):
    """Takes every address as it was written, since an address is only ever shown."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


# These rules would drop a backslash, a definition or the spelling of an entity, or take an indented reply for code.
_PARSER = (
    _Parser("commonmark", {"html": False, "breaks": True})
    .enable(["table", "strikethrough"])
    .disable(["escape", "reference", "entity", "autolink", "code", "lheading"])
)


def rendered(text: str, highlights: Sequence[Highlight] = ()) -> Markup | None:
    """Return a text's Markdown as HTML, or `None` if it has none or is better shown as it is."""
    if len(text) > _LONGEST or not _MAY_BE_MARKDOWN.search(text):
        return None
    blocks, highlighter = _PARSER.parse(text), Highlighter(text, highlights)
    # The parser drops a table's surplus cells, and whatever is nested too deeply.
    if _letters("".join(_words_in(blocks))) < _letters(text):
        return None
    for block in blocks:
        block.attrs = {"value": int(block.info)} if block.type == "list_item_open" and block.info else {}
        if block.type.startswith("heading"):
            block.tag = "h4"
        elif block.type == "fence":
            language = Markup("<small>%s</small>") % block.info if block.info.strip() else ""
            code = Markup().join(map(highlighter.html, block.content.splitlines(keepends=True)))
            block.type, block.content = "html_block", Markup("<pre>%s%s</pre>") % (language, code)
        elif block.children:
            block.children = [_as_html(each) for each in _inline(block.children, highlighter)]
    return Markup(_PARSER.renderer.render(blocks, _PARSER.options, {}))


def _letters(text: str) -> int:
    return len(_NOT_A_LETTER.sub("", text))


def _words_in(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        yield from _words_in(token.children) if token.children else [token.content, token.info]
        yield from (str(token.attrs.get(name, "")) for name in ("href", "src", "title"))


def _as_html(html: str) -> Token:
    return Token("html_inline", "", 0, content=str(html))


def _inline(tokens: Sequence[Token], highlighter: Highlighter) -> Iterator[str]:
    """Yield the HTML of one paragraph's or cell's parts."""
    closings: list[str] = []
    for at, token in enumerate(tokens):
        if token.nesting < 0:
            yield closings.pop()
        elif token.type == "link_open":
            closings.append(Markup("</u>") + _address(token, "href"))
            yield "<u>"
        elif token.nesting > 0:
            before = tokens[at - 1].content[-1:] if at and tokens[at - 1].type == "text" else ""
            # In 2*3*4 and __init__ the signs are meant.
            is_literal = token.markup == "__" or (token.markup[0] == "*" and before.isascii() and before.isalnum())
            closings.append(token.markup if is_literal else f"</{token.tag}>")
            yield token.markup if is_literal else f"<{token.tag}>"
        elif token.type == "image":
            yield Markup("[image: %s]") % highlighter.html(token.content) + _address(token, "src")
        elif token.type == "code_inline":
            yield Markup("<code>%s</code>") % highlighter.html(token.content)
        else:
            yield "<br>" if token.type.endswith("break") else highlighter.html(token.content)


def _address(token: Token, attribute: str) -> Markup:
    address = f"{token.attrs[attribute]} {token.attrs.get('title', '')}".strip()
    return Markup(' <span class="address">(%s)</span>') % address
