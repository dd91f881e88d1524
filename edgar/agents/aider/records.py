"""Turning an Aider session into lines: a header, then prompts, commands, replies and notices."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from edgar.agents.aider import Section, read_text, sections_of
from edgar.agents.aider.edits import APPLIED, edits_made
from edgar.agents.aider.markdown import THINKING, pieces_of
from edgar.agents.content import is_slash_command
from edgar.agents.finding import find_in_head
from edgar.base.errors import EdgarError, Remedy
from edgar.transcript.model import Json
from edgar.transcript.source import Revision, file_revision

#: When each text was typed, in order, in the form of `Section.started`.
_Times = dict[str, list[str]]
#: These commands are written down, and then their text once more as a prompt.
_ASKING = r"(?s)/(?:ask|code|architect|context|help)\s+(.*)"
_NEVER = "9"


def from_section(path: str, started: str, repeat: int) -> Iterator[Json]:
    sections = sections_of(path, file_revision(path))
    matching = [number for number, each in enumerate(sections) if each.started == started]
    if repeat >= len(matching):
        raise EdgarError(f"{path} no longer has that session.", Remedy.CHOOSE_LISTED_SESSION)
    section, *following = sections[matching[repeat] : matching[repeat] + 2]
    typed = os.path.join(os.path.dirname(path), ".aider.input.history")
    yield {"type": "aider", "id": started, "timestamp": started}
    ended = following[0].started if following else _NEVER
    yield from _records(section, _times(typed, file_revision(typed)), ended)


def from_file(file: Path) -> Iterator[Json]:
    path = str(file)
    if find_in_head(path, rb"(?m)^(?:\xef\xbb\xbf)?(# aider chat started at) ", 200):
        for number, section in enumerate(sections_of(path, file_revision(path))):
            if not number:
                yield {"type": "aider", "id": section.started, "timestamp": section.started}
            yield from _records(section, {}, _NEVER)


@lru_cache(maxsize=2)
def _times(path: str, revision: Revision | None) -> _Times:
    times = defaultdict(list)
    text = read_text(path) if revision else ""
    for time, lines in re.findall(r"(?m)^# ([\d :.-]+)\n((?:\+.*\n?)+)", text):
        times[re.sub(r"(?m)^\+", "", lines).strip()].append(time)
    return {typed: sorted(each) for typed, each in times.items()}


def _records(section: Section, times: _Times, ended: str) -> list[Json]:
    """Notices are gathered in one record, or in that of the command which they answer."""
    records: list[Json] = []
    time, reply = section.started, ""
    for kind, text in pieces_of(section.text):
        last = records[-1] if records else {}
        if kind == "notice":
            if "notices" not in last:
                last = {"type": "notices", "notices": [], "edits": [], "timestamp": time}
                records.append(last)
            last["edits"] += edits_made(reply, text)
            if not text.startswith(APPLIED):  # The edit says so itself.
                last["notices"].append(text)
        elif kind == "reply":
            reply = text
            records.append({"type": "reply", "text": text, "timestamp": time})
        elif text != "<blank>":
            typed_at = times.get(text.strip(), [])
            later = typed_at[bisect_left(typed_at, time + "!") :]
            time = later[0] if later and later[0] < ended else time
            asked = re.fullmatch(_ASKING, last["text"]) if last.get("type") == "command" else None
            if asked and asked[1].strip() == text.strip():
                records.pop()
            records.append(_input(text, reply) | {"timestamp": time})
    return records


def _input(text: str, reply: str) -> Json:
    if is_slash_command(text) or text.startswith("!"):
        return {"type": "command", "text": text, "notices": [], "edits": []}
    # In architect mode, the reply is passed on as the prompt of a second model.
    is_passed_on = re.sub(THINKING, "", reply).split() == text.split()
    return {"type": "passed_on" if is_passed_on else "prompt", "text": text}
