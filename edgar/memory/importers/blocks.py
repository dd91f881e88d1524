"""Markdown as people type it, read into a tree of blocks that can be written out again."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from edgar.base.errors import EdgarError

Kind = Literal["heading", "tag", "end tag", "text", "code", "bullets", "steps", "table", "item"]

#: A list and its item are a level each.
_MOST_LEVELS = 40
#: Editors wrap lines between these widths. A break elsewhere was typed on purpose.
_NARROWEST_WRAP, _WIDEST_WRAP = 66, 120
_OTHER_BULLET = r"^(\s*)(?:[•◦▪▫‣⁃●○■□・·]\s*|[–—−]\s+)(?=\S)"
_TAG = r"<(/?)([A-Za-z][\w-]*)(\s[^<>]*)?(?<!/)>"
_LAYOUT_TAGS = ("a", "br", "center", "details", "div", "hr", "img", "p", "picture", "summary")
#: Stands for a tag while the text is parsed. It is a control character, which no note has.
_TAG_MARK = "\x01"


class Block(NamedTuple):
    kind: Kind
    #: Its lines in the file, from 1.
    first: int
    last: int
    #: A paragraph on one line, code with its fences, a heading's title, or an item's marker.
    text: str = ""
    children: Sequence[Block] = ()
    #: Of a heading: 1 for `#`, 2 for `##` and so on.
    level: int = 0

    @property
    def is_list(self) -> bool:
        return self.kind in ("bullets", "steps", "table")


def parse(text: str) -> list[Block]:
    parser = (
        MarkdownIt("commonmark", {"maxNesting": _MOST_LEVELS}).enable("table").disable("inline")
    )
    tokens = parser.parse(text)
    lines = _as_commonmark(text.split("\n"), tokens)
    if "\n".join(lines) != text:
        tokens = parser.parse("\n".join(lines))
    # The parser would pass over what lies deeper, without a word.
    too_deep = next((t.map for t in tokens if t.level >= _MOST_LEVELS - 1 and t.map), None)
    if too_deep:
        cause = f"The lists or quotes at line {too_deep[0] + 1} are nested too deeply to import."
        raise EdgarError(cause, "Indent them less.")
    return list(_blocks(SyntaxTreeNode(tokens).children, lines, in_item=False))


def written(blocks: Sequence[Block]) -> str:
    return "\n".join(map(_written, blocks))


def _written(block: Block) -> str:
    if block.kind == "item":
        indent = " " * (len(block.text) + 1)
        return f"{block.text} {textwrap.indent(written(block.children), indent).lstrip()}"
    if block.kind in ("heading", "tag"):
        return f"{block.text}:"
    return written(block.children) if block.is_list else block.text


def _as_commonmark(lines: list[str], tokens: list[Token]) -> list[str]:
    """Give a word processor's bullets, and tags such as `<never>`, a form that the parser knows."""
    in_code = {n for token in tokens if token.type == "fence" for n in range(*token.map or (0, 0))}
    closed = {line[2:-1] for line in lines if line.startswith("</")}
    result = []
    for number, line in enumerate(lines):
        tag = re.fullmatch(_TAG, line)
        if number in in_code:
            result.append(line)
        elif tag and tag[2].lower() in _LAYOUT_TAGS:
            result.append("")
        elif tag and tag[2] in closed:
            title = "" if tag[1] else tag[2].replace("_", " ") + (tag[3] or "")
            result.append(f"# {_TAG_MARK}{title}")
        elif _is_wrapped_before_a_dash(lines, number):
            result.append(line)
        else:
            result.append(re.sub(_OTHER_BULLET, r"\1- ", line))
    return result


def _is_wrapped_before_a_dash(lines: list[str], number: int) -> bool:
    before, after = lines[number - 1] if number else "", "".join(lines[number + 1 : number + 2])
    if len(before) < _NARROWEST_WRAP - 20 or ends_in_colon(before) or before.startswith("#"):
        return False
    is_alone = not re.match(_OTHER_BULLET, before) and not re.match(_OTHER_BULLET, after)
    return is_alone and lines[number].lstrip().startswith(("–", "—", "−"))


def _blocks(nodes: list[SyntaxTreeNode], lines: list[str], in_item: bool) -> Iterator[Block]:
    for node in nodes:
        first, last = _span(node, lines)
        if node.type == "heading":
            yield _heading(_words(_source(node)), first, last, int(node.tag[1]))
        elif node.type == "blockquote":
            yield from _blocks(node.children, lines, in_item)
        elif node.type in ("fence", "code_block") and node.content.strip():
            fence = node.markup or "```"
            code = f"{fence}{node.info.strip()}\n{node.content.rstrip()}\n{fence}"
            yield Block("code", first, last, code)
        elif node.type.endswith("_list"):
            yield from _list(node, lines)
        elif node.type == "table":
            yield from _table(node, lines)
        elif node.type == "html_block":
            text = _words(re.sub(r"(?s)<!--.*?(?:-->|$)|<[^<>]*>", " ", node.content))
            yield from [Block("text", first, last, text)] if text else []
        elif node.type == "paragraph":
            yield from _paragraph(_source(node), first, last, in_item)


def _span(node: SyntaxTreeNode, lines: list[str]) -> tuple[int, int]:
    start, end = node.map or (0, 1)
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return start + 1, end


def _heading(title: str, first: int, last: int, level: int) -> Block:
    if title.startswith(_TAG_MARK):
        return Block("tag" if title[1:] else "end tag", first, last, title[1:])
    return Block("heading", first, last, title.replace("**", "").strip(":： "), level=level)


def _list(node: SyntaxTreeNode, lines: list[str]) -> Iterator[Block]:
    is_numbered = node.type == "ordered_list"
    items = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        children = list(_blocks(item.children, lines, in_item=True))
        if children:
            marker = f"{number}." if is_numbered else "-"
            items.append(Block("item", *_span(item, lines), marker, children))
    if items:
        yield Block("steps" if is_numbered else "bullets", *_span(node, lines), children=items)


def _table(node: SyntaxTreeNode, lines: list[str]) -> Iterator[Block]:
    """Each row names its columns, so that a table can be cut between any two."""
    header, *rows = (row for part in node.children for row in part.children)
    names = [_words(_source(cell)) for cell in header.children]
    items = []
    for row in rows:
        cells = zip(names, (_words(_source(cell)) for cell in row.children), strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
        items += [_item(text, _span(row, lines)[0])] if text else []
    if items:
        yield Block("table", *_span(node, lines), children=items)


def _item(text: str, line: int) -> Block:
    return Block("item", line, line, "-", [Block("text", line, line, text)])


def _paragraph(source: str, first: int, last: int, in_item: bool) -> Iterator[Block]:
    source = re.sub(r"^\[(?:[ xX]|!\w+)\](?: +|(?=\n))", "", source)
    lines = [Block("text", n, n, _words(line)) for n, line in enumerate(source.split("\n"), first)]
    lines = [line for line in lines if line.text]
    if in_item or "<!--" in source or not _is_one_rule_a_line([line.text for line in lines]):
        yield from [Block("text", first, last, _words(source))] if _words(source) else []
        return
    # The lines are a list without bullets, and those that end in a colon are its lead-ins.
    items: list[Block] = []
    for line in [*lines, None]:
        if line and not ends_in_colon(line.text):
            items.append(_item(line.text, line.first))
            continue
        if items:
            yield Block("bullets", items[0].first, items[-1].last, children=items)
        yield from [line] if line else []
        items = []


def _is_one_rule_a_line(lines: list[str]) -> bool:
    """Whether each break in a paragraph ends a thought, and none only wraps a long line."""
    if len(lines) < 2:
        return False
    width = max(_NARROWEST_WRAP, *map(len, lines))
    is_all_lowercase = all(line[0].islower() and line[-1] != "." for line in lines)
    for line, following in pairwise(lines):
        if ends_in_colon(line) or line.startswith("@") or following.startswith("@"):
            continue
        is_full = len(line) + len(following.split()[0]) >= width and width <= _WIDEST_WRAP
        goes_on = following[0].islower() and not is_all_lowercase
        if is_full or goes_on or line.endswith((",", ";", "，", "、")) or line.count("`") % 2:
            return False
    return True


def ends_in_colon(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def _source(node: SyntaxTreeNode) -> str:
    return node.children[0].content if node.children else ""


def _words(source: str) -> str:
    """Markdown on one line, without comments."""
    return " ".join(re.sub(r"(?s)(?<!`)<!--.{0,2000}?-->", "", source).split())
