"""Markdown, cut into facts that make sense without their surroundings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from edgar.agents.note_files import parse_note
from edgar.agents.own_memory import Statement
from edgar.memory.anchors import anchor_of
from edgar.memory.importers.headings import needed_by
from edgar.memory.model import MAX_CHARACTERS, TOPIC_JOINT

_KIND_BY_HEADING = {
    "preference": r"prefer|style|convention|user profile|about me",
    "lesson": r"lesson|learn|gotcha|pitfall|failure|mistake|troubleshoot|caveat",
    "decision": r"decision",
    "reference": r"reference|\blinks\b|resources|see also|further reading",
    "thread": r"to-?do|thread|open (?:question|issue)|next steps|in progress",
}
_PROCEDURE = r"(?i)\b(?:steps|procedure|process|workflow|how to|in (?:this )?order)\b|^to \w"
_POINTS_AHEAD = r"(?i)\b(?:the following|as follows|(?:any|none|all) of these)\b[^.]*\.?$"
_GREETING = r"(?i)this file (?:provides|gives|contains) (?:guidance|instructions|context)"
_MOST_COMMAND_LINES = 4
_SHORTEST_SENTENCE = 12
_LONGEST_LEAD_IN = 200


class _Heading(NamedTuple):
    #: 1 for `#`, 2 for `##` and so on.
    level: int
    title: str


def kind_of(statement: Statement) -> str:
    """The kind of fact that the nearest telling heading suggests."""
    for heading in reversed(statement.headings):
        for kind, words in _KIND_BY_HEADING.items():
            if re.search(words, heading, re.IGNORECASE):
                return kind
    return "fact"


def statements(text: str) -> list[Statement]:
    """One for each paragraph, list item and table row."""
    body = parse_note(text).body
    # Blank lines take the place of the front matter, so that line numbers stay right.
    body = "\n" * (text.count("\n") - body.count("\n")) + body
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    # Tags such as <important> wrap plain Markdown, which a parser would take for HTML.
    body = re.sub(r"(?m)^</?[\w-]+>[ \t]*$", "", body)
    found = list(_Cutter().blocks(SyntaxTreeNode(parser.parse(body)).children, ""))
    lines = text.split("\n")
    return [s._replace(anchor=anchor_of(lines[s.line - 1 : s.last_line])) for s in found]


class _Cutter:
    """Walks the blocks. `context` is the text of the enclosing lead-ins, which a fact needs."""

    def __init__(self) -> None:
        self.headings: list[_Heading] = []

    def blocks(self, nodes: list[SyntaxTreeNode], context: str) -> Iterator[Statement]:
        next_lead_in = ""
        for node, following in zip_longest(nodes, nodes[1:]):
            lead_in, next_lead_in = next_lead_in, ""
            if node.type == "heading":
                self.enter(_Heading(int(node.tag[1]), _words(node).strip("*_: ")))
            elif node.type != "paragraph":
                yield from self.container(node, lead_in, context)
            elif following and _leads_into(_words(node), following):
                before, next_lead_in = _split_off_lead_in(_words(node))
                if before:
                    yield self.statement(node, before, context)
            else:
                yield self.statement(node, _words(node), context)

    def enter(self, heading: _Heading) -> None:
        self.headings = [above for above in self.headings if above.level < heading.level]
        self.headings.append(heading)

    def container(self, node: SyntaxTreeNode, lead_in: str, context: str) -> Iterator[Statement]:
        steps = self.procedure(node, _telling(lead_in))
        if steps:
            yield self.statement(node, steps, context)
        elif node.type.endswith("_list"):
            for item in node.children:
                yield from self.blocks(item.children, _joined(context, _telling(lead_in)))
        elif node.type == "table":
            yield from self.rows(node, _joined(context, _telling(lead_in)))
        elif node.type == "blockquote":
            yield from self.blocks(node.children, context)
        else:
            yield from self.verbatim(node, lead_in, context)

    def verbatim(self, node: SyntaxTreeNode, lead_in: str, context: str) -> Iterator[Statement]:
        """Code is a fact only together with the sentence that introduces it."""
        if lead_in:
            commands = [f"`{line.strip()}`" for line in node.content.split("\n") if line.strip()]
            yield self.statement(node, f"{lead_in} {', then '.join(commands)}", context)
        elif node.type in ("fence", "code_block"):
            yield self.statement(node, "", "")._replace(flaw="is a block of code")
        elif node.type == "html_block":
            rest = re.sub(r"(?s)<!--.*?(?:-->|$)|<[^<>]*>", " ", node.content)
            if rest.strip():
                yield self.statement(node, " ".join(rest.split()), context)

    def procedure(self, node: SyntaxTreeNode, lead_in: str) -> str:
        """Numbered steps as one text, since "Then push it" says nothing alone."""
        title = lead_in or (self.headings[-1].title if self.headings else "")
        if node.type != "ordered_list" or not re.search(_PROCEDURE, title):
            return ""
        if any([part.type for part in item.children] != ["paragraph"] for item in node.children):
            return ""
        steps = (f"{n}. {_words(item.children[0])}" for n, item in enumerate(node.children, 1))
        text = _joined(title, " ".join(steps))
        return text if len(text) <= MAX_CHARACTERS // 2 else ""

    def rows(self, table: SyntaxTreeNode, context: str) -> Iterator[Statement]:
        header, *rows = (row for part in table.children for row in part.children)
        names = [_words(cell) for cell in header.children]
        for row in rows:
            cells = zip(names, map(_words, row.children), strict=False)
            text = "; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in cells if cell)
            yield self.statement(row, text, context)

    def statement(self, node: SyntaxTreeNode, text: str, context: str) -> Statement:
        text = re.sub(r"^\[(?:[ xX]|!\w+)\] *", "", text)
        headings = tuple(heading.title for heading in self.headings)
        below_title = [heading.title for heading in self.headings if heading.level > 1]
        said = _joined(context, text)
        needed = needed_by(said, headings, below_title)
        said = ": ".join([*(title for title in needed if not said.startswith(f"{title}:")), said])
        first, last = node.map or (0, 0)
        return Statement(
            said, first + 1, headings, _flaw(text), last, TOPIC_JOINT.join(below_title)
        )


def _flaw(text: str) -> str:
    if re.fullmatch(r"(?:(?:See )?@\S+ ?)+", text):
        return "includes another file, which you can import by itself"
    if re.fullmatch(r"\[[^\]]*\]\([^):]*\.md\)(?: ?[-—–:].*)?|\[[^\]]*\]\(#[^)]*\)", text):
        return "only points to another place"
    if re.match(_GREETING, text) or re.match(r"\[?!\[", text) or not re.search(r"\w", text):
        return "says nothing about the project"
    return ""


def _words(node: SyntaxTreeNode) -> str:
    """A block's own Markdown on one line, without comments."""
    source = node.children[0].content if node.children else ""
    return " ".join(re.sub(r"(?s)(?<!`)<!--.{0,2000}?-->", "", source).split())


def _leads_into(text: str, following: SyntaxTreeNode) -> bool:
    """Whether a paragraph only introduces the next block, as "Before a commit:" does."""
    announces = text.rstrip("*_").endswith((":", "："))
    if following.type in ("fence", "code_block"):
        return announces and 0 < following.content.count("\n") <= _MOST_COMMAND_LINES
    last_sentence = text.rpartition(". ")[2]
    if not following.type.endswith(("_list", "table")) or len(last_sentence) > _LONGEST_LEAD_IN:
        return False
    is_label = re.fullmatch(r"\*\*[^*.]+\*\*|\w+", text)
    return announces or bool(is_label or re.search(_POINTS_AHEAD, last_sentence))


def _split_off_lead_in(paragraph: str) -> tuple[str, str]:
    """Return the sentences before the last one, if they can stand alone, and the rest."""
    before, _, last = paragraph.rpartition(". ")
    if len(before) < _SHORTEST_SENTENCE or before.endswith(("e.g", "i.e")):
        return "", paragraph
    return f"{before}.", last


def _telling(lead_in: str) -> str:
    """The lead-in, unless it is one such as "Rules:" that its items do not need."""
    label = lead_in.replace("**", "").strip("_:： ").removesuffix(".")
    generic = r"(?i)(?:\w+ )?(?:rules|notes|guidelines|conventions|important|facts|tips)"
    return "" if re.fullmatch(generic, label) else label


def _joined(context: str, text: str) -> str:
    return f"{context}: {text}" if context and text else context or text
