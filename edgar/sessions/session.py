"""What is known of a session without opening it."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, dataclass_transform

from edgar.base.errors import EdgarError
from edgar.transcript.source import SessionKey, TranscriptKey, id_of, transcript_key

#: The `number` of a session that is not in the index, such as one that was given by its path.
UNINDEXED = -1


@dataclass_transform(eq_default=False, kw_only_default=True)
class _Fields:
    """Takes its fields as a dataclass does. Importing `dataclasses` would slow every search."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields


class Session(_Fields):
    """The fields without a default come from the transcript, and the index stores them."""

    number: int
    key: SessionKey
    agent: str
    id: str
    #: These two are those of its live transcript.
    name: str
    path: str
    cwd: str
    title: str
    #: Whether a person or its agent gave it that title.
    titled: bool
    turns: int
    messages: int
    #: How many of its messages the index holds.
    documents: int
    #: How many of its first messages are indexed under the sessions that it inherits them from.
    borrowed: int
    started: float
    updated: float
    #: When its file last changed, which is what an agent's clean-up goes by.
    modified: float
    model: str
    #: One a line, the latest last.
    branches: str
    #: How its last turn ended: finished, interrupted, limit or waiting.
    state: str
    #: The lines of the edits that succeeded. `assemble` adds those of its subagents.
    added: int
    removed: int
    #: How many of those are its subagents' by its own file, which their files would repeat.
    relayed_added: int
    relayed_removed: int

    parent: SessionKey | None
    #: The parent if something records it. That of a bare copy is inferred.
    named_parent: SessionKey | None
    #: In the parent's numbering. `inherited_turns` is in this session's own.
    parent_turn: int | None
    inherited_turns: int
    #: The session whose subagent it is.
    caller: SessionKey | None
    #: Equal in sessions of which one was copied from the other.
    origin: str | None
    #: The transcript that its own continues.
    base: TranscriptKey | None

    scripted: bool
    adopted: bool
    #: The client started it by itself. It is not listed, but its tokens count.
    helper: bool
    listed: bool
    #: How many lines of its file are damaged.
    damaged: int
    #: None of it could be read.
    unreadable: bool
    encoded_problems: str

    #: The root of its project.
    project: str = ""
    tags: Sequence[str] = ()
    pinned: bool = False
    archived: bool = False
    private: bool = False
    kept: bool = False

    @property
    def transcript(self) -> TranscriptKey:
        return transcript_key(self.agent, self.name)

    @property
    def above(self) -> SessionKey | None:
        """The session that this one hangs under in the tree."""
        return self.caller or self.parent

    @property
    def parent_id(self) -> str | None:
        return id_of(self.parent) if self.parent else None

    @property
    def is_a_programs(self) -> bool:
        """A program sent its prompts. Subagents do not count: they work for their callers."""
        return bool(self.scripted and not self.caller)

    @property
    def branch(self) -> str:
        return self.branches.rpartition("\n")[2]

    @property
    def project_name(self) -> str:
        return os.path.basename(self.project.replace("\\", "/").rstrip("/")) or self.project

    @property
    def problems(self) -> list[EdgarError]:
        if not self.encoded_problems:
            return []
        import json

        return [EdgarError(cause, remedy) for cause, remedy in json.loads(self.encoded_problems)]


STORED_FIELDS = [name for name in Session.__annotations__ if not hasattr(Session, name)]


def encode_problems(problems: Iterable[EdgarError]) -> str:
    import json

    pairs = [(problem.cause, problem.remedy) for problem in problems]
    return json.dumps(pairs) if pairs else ""
