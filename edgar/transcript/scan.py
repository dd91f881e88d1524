"""What one pass over a file keeps: where each message lies, but none of its text."""

from __future__ import annotations

from typing import Any

from edgar.transcript.model import Json, Message

# An entry is a list of five numbers. `PART` picks one of a record's messages.
OFFSET, LENGTH, PART, FLAGS, PARENT = range(5)
Entry = list[int]

PROMPT = 1  # Opens a turn.
TYPED = 2
REPLY = 4
CALL = 8
RESULT = 16
COMMAND = 32
SUMMARY = 64
ASIDE = 128  # Only context, or thinking.
DEMOTED = 256  # Its record alone looks like conversation, but it is context.
SILENT = 512  # No message: a link in the chain, or one of the three below.
UNDO = 1024  # `PART` holds how many turns.
RESET = 2048
FINISH = 4096
SAID = TYPED | REPLY

_KIND_FLAGS = {
    "typed": TYPED,
    "reply": REPLY,
    "tool_call": CALL,
    "tool_result": RESULT,
    "command": COMMAND,
    "summary": SUMMARY,
}


def flags_of(message: Message) -> int:
    flags = PROMPT if message.opens_turn else 0
    for block in message.blocks:
        flags |= _KIND_FLAGS.get(block.kind, 0)
    return flags or ASIDE


class Scan:
    """Plain JSON values only, so that the index can store it and a later pass can go on."""

    def __init__(self, stored: Json | None = None) -> None:
        #: The bytes read so far, and a checksum that tells an append from a rewrite.
        self.offset = 0
        self.checksum = 0
        #: The file's time, size and inode just before it was read.
        self.stamp: list[int] = []
        #: Where the lines that name the session and its parent end.
        self.head_end = 0
        self.entries: list[Entry] = []
        self.damaged: list[int] = []
        self.oversized = False
        self.torn = False
        #: How many messages a saved file says that it has.
        self.promised = 0
        self.unknown: dict[str, int] = {}

        self.id = ""
        self.cwd = ""
        self.title = ""
        self.model = ""
        self.branches: list[str] = []
        self.started = 0.0
        self.updated = 0.0
        self.parent = ""
        self.subagent_of = ""
        #: Equal in sessions of which one was copied from the other.
        self.origin = ""
        #: A script, not a person, may have sent its prompts.
        self.scripted = False
        self.adopted = False
        #: An agent's housekeeping, and no session.
        self.ignored = False
        #: The file whose history comes first, and where that is cut. See `chain`.
        self.base: Json | None = None

        #: In a tree: each record's entry by id, and the entry that the agent goes on from.
        self.ids: dict[str, int] = {}
        self.leaf = -1
        # These three are keyed by entry number, as text.
        #: A second record that completes the message, as [offset, length].
        self.companions: dict[str, list[int]] = {}
        #: Of a compaction: {"entry": first kept}, {"upto": index} or {"count": messages}.
        self.compactions: dict[str, dict[str, int]] = {}
        self.edits: dict[str, list[str]] = {}
        #: The files that hold output which was too long for the transcript, as recorded.
        self.spills: list[str] = []
        #: The reader's own notes.
        self.state: dict[str, Any] = {}
        vars(self).update(stored or {})
