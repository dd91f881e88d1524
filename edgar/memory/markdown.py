"""Active facts as Markdown for people, and as one marked section of a file such as AGENTS.md."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path

from edgar.base.errors import EdgarError
from edgar.base.files import write_file
from edgar.base.text import wide_encoding
from edgar.memory.model import KINDS, Fact

BEGIN = "<!-- edgar:begin -->"
END = "<!-- edgar:end -->"

_HEADINGS = {"identity": "Identity", "summary": "Summaries"}
_BYTE_ORDERS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def as_markdown(facts: Iterable[Fact]) -> str:
    """One bullet a fact, under a heading for its kind. Ids are local, so they stay out."""
    listed = list(facts)
    sections = []
    for kind in KINDS:
        texts = [fact.text.replace("\n", "\n  ") for fact in listed if fact.kind == kind]
        if texts:
            bullets = "".join(f"- {text}\n" for text in texts).replace("\n  \n", "\n\n")
            sections.append(f"## {_HEADINGS.get(kind, f'{kind.title()}s')}\n\n{bullets}")
    return "\n".join(sections)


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
    # A fact that quotes a marker must not end the section.
    body = markdown.replace("<!-- edgar:", "&lt;!-- edgar:")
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
            f"{path} must have one line {BEGIN} and then one line {END}, or neither. "
            "Mend them; nothing was changed."
        )
    return text[: begins[0][0]] + section + text[ends[0][1] :]
