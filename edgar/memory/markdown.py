"""Active facts as Markdown for people, and as one marked section of a file such as AGENTS.md."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.base.files import write_file
from edgar.base.text import encoding_of
from edgar.memory.anchors import anchor_of
from edgar.memory.model import KINDS, Fact

BEGIN = "<!-- edgar:begin -->"
END = "<!-- edgar:end -->"

_HEADING_BY_KIND = {kind: f"## {kind.title()}s" for kind in KINDS} | {
    "identity": "## Identity",
    "summary": "## Summaries",
}
_KIND_BY_HEADING = {heading: kind for kind, heading in _HEADING_BY_KIND.items()}
#: A fact that quotes a marker must not end the section, so the marker's start is escaped.
_MARKER_START, _ESCAPED_MARKER_START = "<!-- edgar:", "&lt;!-- edgar:"


class ExportedFact(NamedTuple):
    text: str
    line: int
    last_line: int
    kind: str
    paths: tuple[str, ...]
    anchor: str


def as_markdown(facts: Iterable[Fact]) -> str:
    """One bullet a fact, under a heading for its kind. Its number means nothing elsewhere."""
    listed = list(facts)
    sections = []
    for kind in KINDS:
        texts = [_with_paths(fact).replace("\n", "\n  ") for fact in listed if fact.kind == kind]
        if texts:
            bullets = "".join(f"- {text}\n" for text in texts).replace("\n  \n", "\n\n")
            sections.append(f"{_HEADING_BY_KIND[kind]}\n\n{bullets}")
    return "\n".join(sections)


def _with_paths(fact: Fact) -> str:
    """A reader of the file must not take a rule for some paths as one for all."""
    if not fact.paths:
        return fact.text
    return f"{fact.text}\n(Only for {', '.join(f'`{glob}`' for glob in fact.paths)}.)"


def split_off_exported(text: str) -> tuple[list[ExportedFact], str]:
    """Return the facts that `as_markdown` wrote, word for word, and the text with them blanked."""
    lines = text.split("\n")
    exported = _exported_lines(lines)
    starts = [number for number in exported if lines[number].startswith(("- ", "## "))]
    facts, kind = [], "fact"
    for start, end in zip(starts, [*starts[1:], exported.stop], strict=False):
        if lines[start] in _KIND_BY_HEADING:
            kind = _KIND_BY_HEADING[lines[start]]
            continue
        fact = textwrap.dedent("\n".join([f" {lines[start][1:]}", *lines[start + 1 : end]]))
        fact = fact.replace(_ESCAPED_MARKER_START, _MARKER_START)
        only_for = re.search(r"\n\(Only for `(.*)`\.\)\s*\Z", fact)
        paths = tuple(only_for[1].split("`, `")) if only_for else ()
        fact = fact[: only_for.start()] if only_for else fact
        last = max(number for number in range(start, end) if lines[number].strip()) + 1
        anchor = anchor_of(lines[start:end])
        facts.append(ExportedFact(fact.strip(), start + 1, last, kind, paths, anchor))
    rest = ["" if number in exported else line for number, line in enumerate(lines)]
    return facts, "\n".join(rest)


def _exported_lines(lines: list[str]) -> range:
    """The marked section or else the whole file, if it still has the shape that edgar wrote."""
    part = _between_markers([line.strip() for line in lines])
    written = [lines[number] for number in part if lines[number].strip()]
    if not written or written[0] not in _KIND_BY_HEADING:
        return range(0)
    untouched = all(line in _KIND_BY_HEADING or line.startswith(("- ", "  ")) for line in written)
    return part if untouched else range(0)


def _between_markers(lines: list[str]) -> range:
    if BEGIN in lines and END in lines[lines.index(BEGIN) :]:
        return range(lines.index(BEGIN) + 1, lines.index(END, lines.index(BEGIN)))
    return range(len(lines))


def write_section(path: Path, markdown: str) -> bool:
    """Put the text between the markers, and leave every other byte. False if it was there."""
    path = Path(os.path.realpath(path))
    exists = path.exists()
    old = path.read_bytes() if exists else b""
    encoding = encoding_of(old)
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    try:
        new = _with_section(old.decode(encoding, errors), markdown, path).encode(encoding, errors)
    except UnicodeError:
        raise EdgarError(f"{path} is not valid {encoding.upper()}.", "Save it as UTF-8.") from None
    if new == old:
        return False
    mode = path.stat().st_mode if exists else None
    write_file(path, new)
    if mode is not None:
        path.chmod(mode)
    return True


def _with_section(text: str, markdown: str, path: Path) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    body = markdown.replace(_MARKER_START, _ESCAPED_MARKER_START)
    section = f"{BEGIN}\n{body}{END}".replace("\n", newline)
    begins, ends = _marker_lines(text, BEGIN), _marker_lines(text, END)
    if not begins and not ends:
        if text.strip("\ufeff"):
            text += newline if text.endswith("\n") else newline * 2
        return text + section + newline
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        raise EdgarError(
            f"{path} must have one line {BEGIN} and then one line {END}, or neither.",
            "Mend them; nothing was changed.",
        )
    return text[: begins[0].start(1)] + section + text[ends[0].end(1) :]


def _marker_lines(text: str, marker: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?m)^\ufeff?[ \t]*({marker})[ \t]*\r?$", text))
