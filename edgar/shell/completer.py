"""Completing slash commands and their arguments."""

from __future__ import annotations

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from edgar.agents.registry import AGENTS
from edgar.base import log
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import one_line
from edgar.usecases.sessions import browsing
from edgar.usecases.sessions.navigation import name_of
from edgar.usecases.slash import table as slash

_MOST_SESSIONS = 50


class SlashCompleter(Completer):
    def __init__(self, context: Context) -> None:
        self._context = context

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        name, space, argument = document.text_before_cursor.partition(" ")
        commands = slash.completions(name) if name.startswith("/") else []
        if not space:
            for command in commands:
                yield Completion(f"/{command.name}", -len(name), command.usage, command.help)
        elif commands:
            yield from self._arguments(commands[0].argument, argument, event)

    def _arguments(self, kind: str, typed: str, event: CompleteEvent) -> Iterator[Completion]:
        if kind in ("FILE", "PATH"):
            yield from PathCompleter(expanduser=True).get_completions(Document(typed), event)
        elif kind == "AGENT":
            yield from (Completion(name, -len(typed)) for name in AGENTS if name.startswith(typed))
        elif kind == "ID" and event.completion_requested:
            yield from self._sessions(typed)

    def _sessions(self, typed: str) -> list[Completion]:
        try:
            sessions = browsing.list_sessions(self._context)
        except (EdgarError, OSError) as error:
            log.fault("Could not list sessions for completion", error)
            return []
        matching = [session for session in sessions if name_of(session).startswith(typed)]
        return [
            Completion(one_line(name_of(session)), -len(typed), display_meta=session.title)
            for session in matching[:_MOST_SESSIONS]
        ]
