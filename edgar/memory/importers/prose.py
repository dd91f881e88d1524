"""Markdown, cut into facts that make sense without their surroundings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from edgar.agents.note_files import parse_note
from edgar.agents.own_memory import Statement
from edgar.base.text import one_line
from edgar.memory.anchors import anchor_of
from edgar.memory.importers.blocks import Block, ends_in_colon, parse, written
from edgar.memory.importers.headings import is_neutral, needed_by
from edgar.memory.importers.rules import Rule, as_label, rules_in, split_off_lead_in
from edgar.memory.importers.splitting import in_parts, sentences
from edgar.memory.model import MAX_CHARACTERS, TOPIC_JOINT

INCLUDE = "includes a file that is missing, or is not Markdown"

_KIND_BY_HEADING = {
    "preference": r"prefer|style|convention|user profile|about me",
    "lesson": r"lesson|learn|gotcha|pitfall|failure|mistake|troubleshoot|caveat",
    "decision": r"decision",
    "reference": r"reference|\blinks\b|resources|see also|further reading",
    "thread": r"to-?do|thread|open (?:question|issue)|next steps|in progress",
}
_GREETING = r"(?i)this (?:file|document) (?:provides|gives|contains) (?:guidance|instructions|cont)"
_STEP = r"(?i)(?:step |phase )?\d+[.):]? "
#: The rest of a fact's limit is for the marks of redaction, and the number of a part.
_LONGEST_TEXT = MAX_CHARACTERS - 150
_LONGEST_FRAME = 800
_LONGEST_ABOUT = 200
#: With this many headings under it, an instruction file's title is that of a whole document.
_HEADINGS_OF_A_DOCUMENT = 3


class _Section(NamedTuple):
    #: The headings and tags above its blocks, outermost first.
    above: tuple[Block, ...]
    blocks: list[Block]


def kind_of(statement: Statement) -> str:
    """The kind of fact that the nearest telling heading suggests."""
    for heading in reversed(statement.headings):
        for kind, words in _KIND_BY_HEADING.items():
            if re.search(words, heading, re.IGNORECASE):
                return kind
    return "fact"


def statements(text: str, names: Collection[str] = (), is_main: bool = False) -> list[Statement]:
    """One for each rule.

    A title that has only these `names`, such as the project's, is left out. `is_main` is for a file
    such as AGENTS.md, which is about a whole project and not about one subject.
    """
    body = parse_note(text).body
    # Blank lines take the place of the front matter, so that line numbers stay right.
    blocks = parse("\n" * (text.count("\n") - body.count("\n")) + body)
    headings = [block for block in blocks if block.kind == "heading"]
    title = _lone_title(headings)
    is_document = is_main and _starts_with_a_title(headings)
    if is_document:
        title = headings[0]
    is_silent = title is not None and (is_document or is_neutral(title.text, names))
    cutter = _Cutter(text.split("\n"), title, is_silent)
    return [statement for section in _sections(blocks) for statement in cutter.cut(section)]


def parts_of_note(text: str, title: str) -> list[str]:
    """A note that is too long for one fact, in as few as will hold it."""
    blocks = [block for block in parse(text) if block.kind != "end tag"]
    return [text for text, _ in _parts(blocks, _LONGEST_TEXT, title)]


def _lone_title(headings: list[Block]) -> Block | None:
    is_lone = [heading.level for heading in headings].count(1) == 1
    return headings[0] if is_lone and headings[0].level == 1 else None


def _starts_with_a_title(headings: list[Block]) -> bool:
    levels = [heading.level for heading in headings[: _HEADINGS_OF_A_DOCUMENT + 1]]
    return len(levels) > _HEADINGS_OF_A_DOCUMENT and levels[0] == 1 and 1 not in levels[1:]


def _sections(blocks: list[Block]) -> Iterator[_Section]:
    section = _Section((), [])
    for block in blocks:
        if block.kind not in ("heading", "tag", "end tag"):
            section.blocks.append(block)
            continue
        above = _above_after(section.above, block)
        last = section.blocks[-1] if section.blocks else None
        is_deeper = len(above) > len(section.above)
        if is_deeper and last and last.kind == "text" and ends_in_colon(last.text):
            # "Never do these:" holds for all the sections under it, as their heading does.
            section.blocks[-1:], lead_in = split_off_lead_in(last, longest=0)
            level = section.above[-1].level if section.above else 0
            above = (*section.above, last._replace(text=lead_in, level=level), block)
        elif not is_deeper and not last and section.above[-1:] and block.kind == "heading":
            section = _heading_as_rule(section)
        yield section
        section = _Section(above, [])
    yield section if section.blocks else _heading_as_rule(section)


def _heading_as_rule(section: _Section) -> _Section:
    """A heading with nothing under it is a rule itself, if it is as long as a sentence."""
    if not section.above or len(section.above[-1].text.split()) < 4:
        return section
    return _Section(section.above[:-1], [section.above[-1]._replace(kind="text")])


def _above_after(above: tuple[Block, ...], block: Block) -> tuple[Block, ...]:
    tags = [number for number, other in enumerate(above) if other.kind == "tag"]
    if block.kind == "end tag":
        return above[: tags[-1]] if tags else above
    if block.kind == "tag":
        return (*above, block)
    inside = tags[-1] + 1 if tags else 0
    return (*above[:inside], *(h for h in above[inside:] if h.level < block.level), block)


class _Cutter(NamedTuple):
    lines: list[str]
    title: Block | None
    #: The title says nothing that a rule needs.
    is_silent: bool

    def cut(self, section: _Section) -> Iterator[Statement]:
        headings = [block for block in section.above if block.kind != "text"]
        below_title = [block.text for block in headings if block is not self.title]
        base = Statement(
            "", 0, tuple(h.text for h in headings), topic=TOPIC_JOINT.join(below_title)
        )
        frames = [b.text for b in section.above if not (b is self.title and self.is_silent)]
        blocks, left_out = _without_flaws(section.blocks)
        for block, flaw in left_out:
            yield base._replace(text=block.text, line=block.first, flaw=flaw)
        nearest = headings[-1].text if headings else ""
        is_step = len(below_title) > 1 and re.match(_STEP, nearest)
        for rule in [Rule(blocks)] if is_step and blocks else rules_in(blocks, nearest):
            yield from self._statements(rule, frames, base)

    def _statements(self, rule: Rule, frames: list[str], base: Statement) -> Iterator[Statement]:
        needed = needed_by(written(rule.blocks), frames)
        frame = ": ".join(filter(None, [TOPIC_JOINT.join(needed), rule.lead_in]))[-_LONGEST_FRAME:]
        # All parts of one long paragraph have the same lines.
        anchor_at = cache(lambda first, last: anchor_of(self.lines[first - 1 : last]))
        for text, blocks in _parts(rule.blocks, _LONGEST_TEXT - len(frame)):
            first, last = blocks[0].first, blocks[-1].last
            anchor = anchor_at(first, last)
            yield base._replace(text=text, frame=frame, line=first, last_line=last, anchor=anchor)


def _parts(
    blocks: Sequence[Block], room: int, title: str = ""
) -> Iterator[tuple[str, Sequence[Block]]]:
    """Each part says which one it is, and of what."""
    if len(written(blocks)) <= room:
        yield from [(written(blocks), blocks)] if blocks else []
        return
    opening = _opening(blocks[0])
    parts = in_parts(blocks, room - _LONGEST_ABOUT)
    if len(parts) > 1 and parts[0] == [blocks[0]] and opening == as_label(blocks[0].text):
        # The lead-in would be a part by itself, and it is in each of the others.
        parts, title = parts[1:], title or opening
    for number, part in enumerate(parts, 1):
        about = one_line(title, _LONGEST_ABOUT) or (opening if number > 1 else "")
        counted = f"(part {number} of {len(parts)})" if len(parts) > 1 else ""
        yield f"{about} {counted}".strip() + f"\n{written(part)}", part


def _opening(block: Block) -> str:
    """The sentence of a passage's first block that tells most of what follows."""
    if block.kind != "text":
        return ""
    said = sentences(block.text)[-1 if ends_in_colon(block.text) else 0]
    if len(block.text) <= _LONGEST_ABOUT:
        said = block.text
    return one_line(as_label(said), _LONGEST_ABOUT)


def _without_flaws(blocks: list[Block]) -> tuple[list[Block], list[tuple[Block, str]]]:
    """Return the blocks that can be facts, and the others with the reason."""
    kept, left_out = [], []
    for block in blocks:
        items = []
        for item in block.children if block.kind == "bullets" else ():
            flaw = _flaw(item.children[0]) if len(item.children) == 1 else ""
            left_out += [(item.children[0], flaw)] if flaw else []
            items += [] if flaw else [item]
        if _flaw(block):
            left_out.append((block, _flaw(block)))
        elif block.kind != "bullets":
            kept.append(block)
        elif items:
            kept.append(block._replace(children=items))
    return kept, left_out


def _flaw(block: Block) -> str:
    text = block.text
    if block.kind != "text":
        return ""
    if re.fullmatch(r"(?:See )?(?:@\S++ ?)++|@[\w./~ \\-]{1,200}\.(?:md|txt)", text):
        return INCLUDE if re.search(r"\.[a-z]|^@[.~]?/", text) else ""
    if re.fullmatch(r"\[[^\]]*\]\(#[^)]*\)", text):
        return "only points to another place"
    is_greeting = re.match(_GREETING, text) and len(sentences(text)) == 1
    if is_greeting or re.match(r"\[?!\[", text) or not re.search(r"\w|[^\0-\x7f]", text):
        return "says nothing about the project"
    return ""
