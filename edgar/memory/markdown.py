"""Active facts as Markdown for people, and as one marked section of a file such as AGENTS.md."""

from __future__ import annotations

import codecs
import os
import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from edgar.base.errors import EdgarError
from edgar.base.files import write_file
from edgar.base.text import wide_encoding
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
_BYTE_ORDERS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class ExportedFact(NamedTuple):
    text: str
    line: int
    kind: str


def as_markdown(facts: Iterable[Fact]) -> str:
    """One bullet a fact, under a heading for its kind. Ids are local, so they stay out."""
    listed = list(facts)
    sections = []
    for kind in KINDS:
        texts = [fact.text.replace("\n", "\n  ") for fact in listed if fact.kind == kind]
        if texts:
            bullets = "".join(f"- {text}\n" for text in texts).replace("\n  \n", "\n\n")
            sections.append(f"{_HEADING_BY_KIND[kind]}\n\n{bullets}")
    return "\n".join(sections)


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
        facts.append(ExportedFact(fact, start + 1, kind))
    rest = ["" if number in exported else line for number, line in enumerate(lines)]
    return facts, "\n".join(rest)


def _exported_lines(lines: list[str]) -> range:
    """The marked section or else the whole file, if it still has the shape that edgar wrote."""
    bare = [line.strip() for line in lines]
    part = range(len(lines))
    if BEGIN in bare and END in bare[bare.index(BEGIN) :]:
        part = range(bare.index(BEGIN) + 1, bare.index(END, bare.index(BEGIN)))
    written = [lines[number] for number in part if bare[number]]
    if not written or written[0] not in _KIND_BY_HEADING:
        return range(0)
    untouched = all(line in _KIND_BY_HEADING or line.startswith(("- ", "  ")) for line in written)
    return part if untouched else range(0)


def write_section(path: Path, markdown: str) -> bool:
    """Put the text between the markers, and leave every other byte. False if it was there."""
    path = Path(os.path.realpath(path))
    exists = path.exists()
    old = path.read_bytes() if exists else b""
    marked = next((name for mark, name in _BYTE_ORDERS if old.startswith(mark)), None)
    encoding = marked or wide_encoding(old[:4]) or "utf-8"
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    try:
        new = _with_section(old.decode(encoding, errors), markdown, path).encode(encoding, errors)
    except UnicodeError:
        raise EdgarError(f"{path} is not valid {encoding.upper()}. Save it as UTF-8.") from None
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
    begins, ends = (
        [m.span(1) for m in re.finditer(rf"(?m)^\ufeff?[ \t]*({marker})[ \t]*\r?$", text)]
        for marker in (BEGIN, END)
    )
    if not begins and not ends:
        gap = "" if not text.strip("\ufeff") else newline * (1 if text.endswith("\n") else 2)
        return text + gap + section + newline
    if len(begins) != 1 or len(ends) != 1 or ends[0] < begins[0]:
        raise EdgarError(
            f"{path} must have one line {BEGIN} and then one line {END}, or neither.",
            "Mend them; nothing was changed.",
        )
    return text[: begins[0][0]] + section + text[ends[0][1] :]
