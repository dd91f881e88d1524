"""What is typed while Claude Code works.

It goes into a queue, and in many versions the queue's record is its only trace. So it is shown from
that record, unless it turns up again as a prompt, or the person takes it back.
"""

from __future__ import annotations

from typing import Any

import msgspec

from edgar.transcript.flags import SILENT
from edgar.transcript.model import Json
from edgar.transcript.reader import Reader


class Waiting(msgspec.Struct, array_like=True):
    entry: int
    #: The queue's last operation on it: `enqueue`, `dequeue` or `remove`.
    operation: str = "enqueue"


class Queue:
    def __init__(self, reader: Reader[Any], waiting: list[Waiting]) -> None:
        self._reader = reader
        self._waiting = waiting

    def feed(self, record: Json) -> None:
        reader, operation = self._reader, record.get("operation")
        if operation == "enqueue" and reader.add_messages(record):
            reader.entries[-1].parent = reader.scan.leaf
            reader.scan.leaf = len(reader.entries) - 1
            self._waiting.append(Waiting(reader.scan.leaf))
        elif operation == "popAll":  # It went back into the input box.
            self._hide([item for item in self._waiting if item.operation == "enqueue"])
        elif operation == "remove":  # The running turn takes in all that waits.
            for item in self._waiting:
                item.operation = "remove"
        elif operation == "dequeue":
            for item in [item for item in self._waiting if item.operation == "enqueue"][:1]:
                item.operation = "dequeue"

    def prompt_came(self, text: str) -> None:
        """Several waiting texts can be sent as one prompt, and a pasted one is filled in."""
        sent = [w for w in self._waiting if _has_lines(text, self._reader.reload(w.entry).said)]
        self._hide(sent or [item for item in self._waiting if item.operation == "dequeue"])

    def response_came(self) -> None:
        """The model has got what was removed. The same words after this are typed anew."""
        self._waiting[:] = [item for item in self._waiting if item.operation != "remove"]
        for item in self._waiting:
            item.operation = "enqueue"  # No prompt followed, so the next one is not this text.

    def _hide(self, items: list[Waiting]) -> None:
        for item in items:
            self._reader.entries[item.entry].flags = SILENT
            self._waiting.remove(item)


def _has_lines(prompt: str, queued: str) -> bool:
    """Only whole lines count, since a queued "no" is not a part of "now run it"."""
    return _between_line_ends(queued) in _between_line_ends(prompt)


def _between_line_ends(text: str) -> str:
    return "\n" + "".join(f"{line.strip()}\n" for line in text.strip().splitlines())
