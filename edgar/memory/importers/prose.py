"""Markdown such as CLAUDE.md, cut into facts that make sense without their surroundings."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from edgar.memory.importers.harvest import Harvest, front_matter
from edgar.memory.importers.headings import needed_by
from edgar.memory.markdown import BEGIN, END
from edgar.memory.model import KINDS, MAX_CHARACTERS

_KIND_BY_HEADING = {
    "preference": r"prefer|style|convention|user profile|about me",
    "lesson": r"lesson|learn|gotcha|pitfall|failure|mistake|troubleshoot|caveat",
    "decision": r"decision",
    "reference": r"reference|\blinks\b|resources|see also|further reading",
    "thread": r"to-?do|thread|open (?:question|issue)|next steps|in progress",
}
_PROCEDURE = r"(?i)\b(?:steps|procedure|process|workflow|how to|in (?:this )?order)\b|^to \w"
_POINTS_AHEAD = r"(?i)\b(?:the following|as follows|(?:any|none|all) of these)\b[^.]*\.?$"
_EXPORT_HEADINGS = {f"## {kind.title()}s": kind for kind in KINDS}
_EXPORT_HEADINGS |= {"## Identity": "identity", "## Summaries": "summary"}
_GREETING = r"(?i)this file (?:provides|gives|contains) (?:guidance|instructions|context)"
_MOST_COMMAND_LINES = 4
_SHORTEST_SENTENCE = 12
_LONGEST_LEAD_IN = 200


class Statement(NamedTuple):
    text: str
    line: int
    headings: tuple[str, ...]
    #: Why it is no fact, if it is none.
    flaw: str = ""

    @property
    def kind(self) -> str:
        for heading in reversed(self.headings):
            for kind, words in _KIND_BY_HEADING.items():
                if re.search(words, heading, re.IGNORECASE):
                    return kind
        return "fact"


def import_markdown(harvest: Harvest, path: Path, text: str, everywhere: bool = False) -> None:
    lines = text.split("\n")
    exported = _exported_lines(lines)
    for fact, line, kind in _exported_facts(lines, exported):
        harvest.take(fact, harvest.place(path, line), kind, everywhere)
    lines[exported.start : exported.stop] = [""] * len(exported)
    for statement in statements("\n".join(lines)):
        take_statement(harvest, path, statement, everywhere)


def take_statement(harvest: Harvest, path: Path, statement: Statement, everywhere: bool) -> None:
    source = harvest.place(path, statement.line)
    if statement.flaw:
        harvest.skip(source, statement.flaw)
    else:
        harvest.take(statement.text, source, statement.kind, everywhere)


def statements(text: str) -> Iterator[Statement]:
    """One for each paragraph, list item and table row."""
    body = front_matter(text)[1]
    body = "\n" * (text.count("\n") - body.count("\n")) + body
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    # Tags such as <important> wrap plain Markdown, which a parser would take for HTML.
    body = re.sub(r"(?m)^</?[\w-]+>[ \t]*$", "", body)
    yield from _Cutter().blocks(SyntaxTreeNode(parser.parse(body)).children, "")


class _Cutter:
    def __init__(self) -> None:
        self.headings: list[tuple[str, str]] = []

    def blocks(self, nodes: list[SyntaxTreeNode], context: str) -> Iterator[Statement]:
        lead_in = ""
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            above, lead_in = lead_in, ""
            if node.type == "heading":
                self.headings = [pair for pair in self.headings if pair[0] < node.tag]
                self.headings.append((node.tag, _words(node).strip("*_: ")))
            elif node.type == "paragraph":
                if following is not None and _leads_into(_words(node), following):
                    said, stop, lead_in = _words(node).rpartition(". ")
                    if len(said) < _SHORTEST_SENTENCE or said.endswith(("e.g", "i.e")):
                        lead_in = said + stop + lead_in
                    else:
                        yield self.statement(node, f"{said}.", context)
                else:
                    yield self.statement(node, _words(node), context)
            elif steps := self.procedure(node, _telling(above)):
                yield self.statement(node, steps, context)
            elif node.type.endswith("_list"):
                for item in node.children:
                    yield from self.blocks(item.children, _joined(context, _telling(above)))
            elif node.type == "table":
                yield from self.rows(node, _joined(context, _telling(above)))
            elif node.type == "blockquote":
                yield from self.blocks(node.children, context)
            elif above:
                commands = [
                    f"`{line.strip()}`" for line in node.content.split("\n") if line.strip()
                ]
                yield self.statement(node, f"{above} {', then '.join(commands)}", context)
            elif node.type in ("fence", "code_block"):
                yield self.statement(node, "", "")._replace(flaw="is a block of code")
            elif node.type == "html_block":
                rest = re.sub(r"(?s)<!--.*?(?:-->|$)|<[^<>]*>", " ", node.content)
                if rest.strip():
                    yield self.statement(node, " ".join(rest.split()), context)

    def procedure(self, node: SyntaxTreeNode, lead_in: str) -> str:
        """Numbered steps as one text, since "Then push it" says nothing alone."""
        title = lead_in or (self.headings[-1][1] if self.headings else "")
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
        headings = tuple(title for _, title in self.headings)
        below_title = [title for tag, title in self.headings if tag != "h1"]
        said = _joined(context, text)
        needed = needed_by(said, headings, below_title)
        said = ": ".join([*(title for title in needed if not said.startswith(f"{title}:")), said])
        return Statement(said, (node.map or (0, 0))[0] + 1, headings, _flaw(text))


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


def _telling(lead_in: str) -> str:
    """The lead-in, unless it is one such as "Rules:" that its items do not need."""
    label = lead_in.replace("**", "").strip("_:： ").removesuffix(".")
    generic = r"(?i)(?:\w+ )?(?:rules|notes|guidelines|conventions|important|facts|tips)"
    return "" if re.fullmatch(generic, label) else label


def _joined(context: str, text: str) -> str:
    return f"{context}: {text}" if context and text else context or text


def _exported_lines(lines: list[str]) -> range:
    """The part that `memory export` wrote, whose facts must come back word for word."""
    bare = [line.strip() for line in lines]
    if BEGIN in bare and END in bare[bare.index(BEGIN) :]:
        part = range(bare.index(BEGIN) + 1, bare.index(END, bare.index(BEGIN)))
    else:
        part = range(len(lines))
    written = [lines[number] for number in part if bare[number]]
    untouched = all(line in _EXPORT_HEADINGS or line.startswith(("- ", "  ")) for line in written)
    return part if untouched and written and written[0] in _EXPORT_HEADINGS else range(0)


def _exported_facts(lines: list[str], part: range) -> Iterator[tuple[str, int, str]]:
    starts = [number for number in part if lines[number].startswith(("- ", "## "))]
    kind = "fact"
    for start, end in zip(starts, [*starts[1:], part.stop], strict=False):
        if lines[start] in _EXPORT_HEADINGS:
            kind = _EXPORT_HEADINGS[lines[start]]
        else:
            text = textwrap.dedent("\n".join([f" {lines[start][1:]}", *lines[start + 1 : end]]))
            yield text.replace("&lt;!-- edgar:", "<!-- edgar:"), start + 1, kind
