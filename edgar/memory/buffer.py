"""Active facts as Markdown for a person's editor, and that text back into a list of facts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from edgar.base.text import one_line
from edgar.memory.model import Fact

SCOPES = ("project", "global")

_RULES = """\
<!--
edgar's memory. What you save becomes the new set, as one change you can undo.

  Change a line to replace its fact. Keep its [ID].
  Add a line that starts with "- " for a new fact.
  Delete a line to forget its fact.
  Move a line to the other section to change its scope.
  A fact may wrap over indented lines. Start one with "| " for a line break.

To cancel, save an empty file or leave without saving.
-->
"""
_HEADING = re.compile(r"#{1,6}\s*(project|global)[\s:#]*", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*+•]|\d{1,9}[.)])(?:\s+(.*)|(?=\[\d)(.*))?", re.DOTALL)
_ID = re.compile(r"\\?\[\s*#?([0-9]{1,18})\s*\\?\](?:\s+(.*)|(?![(\[])(.*))", re.DOTALL)
#: Chinese and Japanese wrap between any two characters, where there was no space.
_UNSPACED = re.compile(r"[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]{2}")
#: No editor wraps narrower than this, so a shorter line was ended on purpose.
_NARROWEST_WRAP = 30


class Line(NamedTuple):
    """One fact in the buffer."""

    number: int
    scope: str
    id: int | None
    text: str


class Problem(NamedTuple):
    line: int
    message: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


def render(facts: Iterable[Fact]) -> str:
    listed = list(facts)
    sections = [
        f"\n## {scope}\n\n" + "".join(_bullet(fact) for fact in listed if fact.scope == scope)
        for scope in SCOPES
    ]
    return _RULES + "".join(sections)


def parse(buffer: str, shown: Mapping[int, str]) -> tuple[list[Line], list[Problem]]:
    """Read a buffer whose lines end in `\\n`. `shown` has the text of each id that it was given."""
    reader = _Reader(shown)
    for number, line in enumerate(buffer.split("\n"), 1):
        reader.read(number, line.rstrip())
    reader.finish()
    return reader.lines, sorted([*reader.problems, *_swallowed(reader.lines, shown)])


def _swallowed(lines: list[Line], shown: Mapping[int, str]) -> Iterator[Problem]:
    """A fact that lost its bullet or its line break would be forgotten, and garble another."""
    missing = shown.keys() - {line.id for line in lines}
    for line in lines if missing else ():
        before = "" if line.id is None else shown.get(line.id, "")
        for tag in re.finditer(r"\[([0-9]{1,18})\]", line.text):
            id = int(tag[1])
            if id in missing and tag[0] not in before:
                following = line.text[tag.end() : tag.end() + 200]
                if following.split()[:1] == shown[id].split()[:1]:
                    said = f'[{id}] has run into this fact. Start a line for it with "- ".'
                    yield Problem(line.number, said)


def _bullet(fact: Fact) -> str:
    first, *rest = fact.text.split("\n")
    return f"- [{fact.id}] {first}\n" + "".join(f"  | {line}".rstrip() + "\n" for line in rest)


class _Item:
    """A fact whose lines are still being read."""

    def __init__(self, line: Line, original: str | None, width: int) -> None:
        self.line = line
        self.original = original
        self.pieces = [line.text]
        self.wrapped = False
        self.width = width
        self._wanted = _squeezed(original or "")
        self._breaks = set(accumulate(len(_squeezed(row)) for row in (original or "").split("\n")))
        #: How much of the original the lines so far spell, or -1 once they differ from it.
        self._matched = 0
        self._follow(line.text)

    def goes_on_with(self, text: str) -> bool:
        return self._matched >= 0 and self._wanted.startswith(_squeezed(text), self._matched)

    @property
    def at_line_break(self) -> bool:
        return self._matched in self._breaks

    @property
    def complete(self) -> bool:
        return self.original is not None and self._matched == len(self._wanted)

    def is_next_line(self, text: str) -> bool:
        """Whether a `|` marks a line break here, and is not the wrapped text's own."""
        return text.startswith("|") and (self.at_line_break or not self.goes_on_with(text))

    def wraps_to_indented(self, text: str) -> bool:
        if self.goes_on_with(text):
            return True
        is_comment = self.complete and text.startswith("<!--") and text.endswith("-->")
        return not (is_comment or _BULLET.fullmatch(text) or _HEADING.fullmatch(text))

    def wraps_to_unindented(self, text: str) -> bool:
        if text.startswith(("<!--", "#")) or _BULLET.fullmatch(text):
            return False
        had_no_room = self.width + len(text.split(maxsplit=1)[0]) >= _NARROWEST_WRAP
        return self.goes_on_with(text) or (had_no_room and not self.complete)

    def extend(self, joint: str, text: str, width: int) -> None:
        self.wrapped |= joint == " "
        if joint == " " and _UNSPACED.fullmatch(self.pieces[-1][-1:] + text[:1]):
            joint = ""
        self.pieces += (joint, text)
        self.width = width
        self._follow(text)

    def text(self) -> str:
        if self.wrapped and self.complete and self.original:
            return self.original  # Wrapping loses runs of spaces, and may break at a hyphen.
        return "".join(self.pieces).strip()

    def _follow(self, text: str) -> None:
        self._matched = self._matched + len(_squeezed(text)) if self.goes_on_with(text) else -1


class _Reader:
    def __init__(self, shown: Mapping[int, str]) -> None:
        self.shown = shown
        self.lines: list[Line] = []
        self.problems: list[Problem] = []
        self.scope: str | None = None
        self.item: _Item | None = None
        self.after_blank = False
        self.comment_start: int | None = None
        self.first_seen: dict[int, int] = {}

    def read(self, number: int, line: str) -> None:
        text = line.lstrip()
        if self.comment_start is not None:
            self._in_comment(number, text)
        elif not text:
            self.after_blank = True
            return
        elif not self._continues(line, text):
            self._begin(number, line, text)
        self.after_blank = False

    def finish(self) -> None:
        self._close_item()
        if self.comment_start is not None:
            self._report(self.comment_start, "this comment never ends. Close it with -->.")

    def _continues(self, line: str, text: str) -> bool:
        item = self.item
        if item is None:
            return False
        if item.is_next_line(text):
            item.extend("\n", text[1:].removeprefix(" "), len(line))
            return True
        if line != text:
            wraps = item.wraps_to_indented(text)
        else:
            wraps = not self.after_blank and item.wraps_to_unindented(text)
        if wraps:
            item.extend(" ", text, len(line))
        return wraps

    def _begin(self, number: int, line: str, text: str) -> None:
        self._close_item()
        heading, bullet = _HEADING.fullmatch(text), _BULLET.fullmatch(text)
        if text.startswith("<!--"):
            self.comment_start = number
            self._in_comment(number, text[2:])
        elif heading:
            self.scope = heading[1].lower()
        elif text.startswith("#"):
            self.scope = self.scope or SCOPES[0]  # Otherwise the next fact is reported too.
            self._report(number, "the only sections are `## project` and `## global`", text)
        elif bullet:
            self._open_item(number, bullet[1] or bullet[2] or "", len(line))
        else:
            self._report(number, 'start a fact with "- ", or indent it to go on with one', text)

    def _in_comment(self, number: int, text: str) -> None:
        _, closed, rest = text.partition("-->")
        if closed:
            self.comment_start = None
            if rest.strip():
                self._report(number, "move what follows --> to a line of its own", rest)

    def _open_item(self, number: int, text: str, width: int) -> None:
        id = None
        tagged = _ID.fullmatch(text)
        if tagged:
            id, text = int(tagged[1]), tagged[2] or tagged[3] or ""
            first = self.first_seen.setdefault(id, number)
            if id not in self.shown:
                self._report(number, f"[{id}] was not in this file. Remove it to add a new fact.")
            elif first != number:
                self._report(number, f"[{id}] is also on line {first}. Remove it from one.")
        if self.scope is None:
            self.scope = SCOPES[0]
            self._report(number, "put `## project` or `## global` above this fact", text)
        original = None if id is None else self.shown.get(id)
        self.item = _Item(Line(number, self.scope, id, text), original, width)

    def _close_item(self) -> None:
        if self.item is None:
            return
        line, self.item = self.item.line._replace(text=self.item.text()), None
        if line.text:
            self.lines.append(line)
        elif line.id is not None:
            self._report(line.number, f"[{line.id}] has no text. Delete the line to forget it.")

    def _report(self, number: int, message: str, text: str = "") -> None:
        self.problems.append(
            Problem(number, f"{message}: {one_line(text, 40)}" if text else message)
        )


def _squeezed(text: str) -> str:
    return "".join(text.split())
