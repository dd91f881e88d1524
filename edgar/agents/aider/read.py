"""Reading Aider's sessions, as the lines that `records` makes of them."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from edgar.agents.aider.markdown import THINKING
from edgar.agents.content import parts_of
from edgar.base.when import read_time
from edgar.transcript.ending import names_a_limit
from edgar.transcript.flags import CUT_SHORT, HIT_LIMIT
from edgar.transcript.model import Block, Json, Message, as_list, as_text, prompt
from edgar.transcript.reader import Reader, Spill
from edgar.transcript.scan import MadeCommit
from edgar.transcript.usage import Usage

_MODEL = r"(?:Main model|Models?): (?:([^\s/]+)/)?(\S+) with "
_COUNT = r"(\d{1,9}(?:\.\d+)?)(k?) (sent|received|cache write|cache hit)"
_COMMIT = r"Commit ([0-9a-f]{7,40}) (.*)"
_UNDONE = r"Removed: ([0-9a-f]{7,40}) "
_FAILURE = r"litellm\.\w+|Model \S+ has hit a token limit"
_CLEARING = ("/clear", "/reset")


class AiderReader(Reader[Any]):
    @classmethod
    def recognises(cls, record: Json) -> bool:
        return record.get("type") == "aider"

    def feed(self, record: Json) -> None:
        if record.get("type") == "aider":
            self.end_head()
            self.scan.id = as_text(record.get("id"))
            return
        for message in self.add_messages(record):
            number = len(self.entries) - 1
            for edit in (block for block in message.blocks if block.call_id):
                self.note_call(number, edit.call_id, edit.name, edit.arguments)
                if edit.call_id in self.scan.open_calls:
                    self.note_edit_result(edit.call_id, (), succeeded=True)
            for notice in _notices(record):
                self._note(notice, number)

    def _note(self, notice: str, number: int) -> None:
        scan = self.scan
        if model := re.match(_MODEL, notice):
            scan.model = model[2]
        elif commit := re.match(_COMMIT, notice):
            scan.commits.setdefault(number, []).append(MadeCommit(commit[1], commit[2].strip()))
        elif undone := re.match(_UNDONE, notice):
            self._take_back(undone[1])
        elif re.match(_FAILURE, notice):
            self.note_stop(HIT_LIMIT if names_a_limit(notice) else CUT_SHORT)

    def _take_back(self, sha: str) -> None:
        """`/undo` removes a commit with its edits, and leaves the conversation as it is."""
        for number, commits in self.scan.commits.items():
            if commits and commits[-1].sha == sha:
                commits.pop()
                for edit in self.scan.edits.get(number, ()):
                    edit.succeeded = False

    @classmethod
    def usage(cls, records: Iterable[Json]) -> Iterator[Usage]:
        provider, model, so_far = "", "", 0
        for record in records:
            # Sessions of different projects can start in one second, so the text is in the key.
            so_far = zlib.crc32(as_text(record.get("text") or record.get("id")).encode(), so_far)
            for number, notice in enumerate(_notices(record)):
                if named := re.match(_MODEL, notice):
                    provider, model = named.groups("")
                elif notice.startswith("Tokens: "):
                    counts = _counts(notice)
                    cached = counts.get("cache hit", 0)
                    yield Usage(
                        f"{so_far} {number}",
                        read_time(record.get("timestamp")),
                        model,
                        max(0, counts.get("sent", 0) - cached),
                        cached,
                        counts.get("received", 0),
                        written=counts.get("cache write", 0),
                        provider=provider,
                    )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companions: Sequence[Json] = ()) -> list[Message]:
        kind, text = record.get("type"), as_text(record.get("text"))
        time, notices = read_time(record.get("timestamp")), "\n".join(_notices(record))
        if kind == "prompt":
            return [prompt([Block("typed", text)], time)]
        if kind == "reply":
            thinking = re.match(THINKING, text)
            blocks = [Block("thinking", thinking[2].strip())] if thinking else []
            reply = Block("reply", text[thinking.end() if thinking else 0 :].strip())
            return [Message("assistant", [*blocks, reply], time)]
        edits = [_edit(edit, time) for edit in parts_of(record.get("edits"))]
        if kind == "command":
            message = Message("user", [Block("command", f"{text}\n{notices}".strip())], time)
            message.keeps = 0 if text.strip() in _CLEARING else None
            return [message]
        return [Message("system", [Block("context", text or notices), *edits], time)]


def _notices(record: Json) -> list[str]:
    return [as_text(notice) for notice in as_list(record.get("notices"))]


def _counts(notice: str) -> dict[str, int]:
    """Aider rounds them, as in `2.5k sent`."""
    found = re.findall(_COUNT, notice.replace(",", ""))
    return {name: round(float(count) * (1000 if k else 1)) for count, k, name in found}


def _edit(arguments: Json, time: float) -> Block:
    """It is no tool call, but it carries what one would, so that it counts as a change."""
    block = Block("context", f"Applied edit to {as_text(arguments.get('path'))}")
    block.call_id = f"edit-{time:.0f}-{zlib.crc32(as_text(arguments).encode()):08x}"
    block.name, block.arguments = "edit", arguments
    return block
