"""`edgar shell`: the slash commands at a plain prompt. Other text is a search."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from edgar.agents import AGENTS
from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.base.files import touch_private
from edgar.base.text import count, one_line, printable
from edgar.base.when import ago
from edgar.redact import redact
from edgar.usecases import slash
from edgar.usecases.sessions import browsing

_SHOWN = 15


class _RedactedHistory(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):
            touch_private(Path(self.filename))  # type: ignore[arg-type]
            super().store_string(redact(string))


class _SlashCompleter(Completer):
    def __init__(self, context: Context) -> None:
        self._context = context

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        name, space, argument = document.text_before_cursor.partition(" ")
        found = slash.completions(name) if name.startswith("/") else []
        for command in found if not space else ():
            usage = slash.usage(command)
            yield Completion(f"/{command.name}", -len(name), usage, command.help)
        wanted = found[0].argument.strip("[]") if space and found else ""
        if wanted in ("FILE", "PATH"):
            yield from PathCompleter(expanduser=True).get_completions(Document(argument), event)
        elif wanted == "AGENT":
            yield from (Completion(a, -len(argument)) for a in AGENTS if a.startswith(argument))
        elif wanted == "ID" and event.completion_requested:
            with suppress(EdgarError, OSError):
                sessions = [
                    s for s in browsing.list_sessions(self._context) if s.id.startswith(argument)
                ]
                for session in sessions[:50]:
                    yield Completion(one_line(session.id), -len(argument), None, session.title)


class Shell:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._current: str | None = None
        self._running = True
        self._read: Callable[[str], str] = _read_piped
        self._ask: Callable[[str], str] = _read_piped
        if sys.stdin.isatty():
            completer = _SlashCompleter(context)
            self._read = PromptSession[str](history=self._history(), completer=completer).prompt
            self._ask = PromptSession[str]().prompt

    def _history(self) -> History:
        try:
            touch_private(self._context.home.input_history)
        except OSError:
            return InMemoryHistory()
        return _RedactedHistory(self._context.home.input_history)

    def run(self) -> None:
        if sys.stdin.isatty():
            _say("Type words to search, or / for commands. Ctrl-D leaves.")
        while self._running:
            try:
                line = self._read(
                    f"edgar {one_line(self._current[:12])}> " if self._current else "edgar> "
                )
                self._do(line.strip())
            except EOFError:
                return
            except KeyboardInterrupt:
                continue
            except BrokenPipeError:
                raise
            except Exception as error:
                print(f"edgar: {printable(explain(error))}", file=sys.stderr)

    def _do(self, line: str) -> None:
        if line.startswith("/"):
            reply = slash.run_slash(self._context, line, self._current)
            _say(reply.text)
            if reply.step == "open" and reply.text:
                self._current = reply.value
            elif reply.step:
                getattr(self, f"_{reply.step}")(reply.value)
        elif line:
            self._search(line)

    def _agrees(self, question: str) -> bool:
        return self._ask(f"{printable(question)} [y/N] ").strip().lower() in ("y", "yes")

    def _open(self, name: str) -> None:
        from edgar.render.plain import transcript_lines

        session, history = browsing.open_session(self._context, name)
        name, turn = browsing.split_turn(name)
        self._current = (name if session.number < 0 else session.id) + (f"@{turn}" if turn else "")
        for text, _ in transcript_lines(browsing.messages_for_reader(history), full=False):
            print(text)

    def _sessions(self, _: str) -> None:
        here = [("root", str(self._context.project.root), True)]
        sessions = browsing.list_sessions(self._context, here) or browsing.list_sessions(
            self._context
        )
        short = browsing.short_ids(self._context)
        for session in sessions[:_SHOWN]:
            about = f"{session.agent:8} {ago(session.updated):>4}"
            _say(f"{short[session.id]:12} {about}  {one_line(session.title, 50)}")
        _say(
            f"{count(len(sessions), 'session')}. /open ID reads one, and `edgar list` has them all."
        )

    def _search(self, text: str) -> None:
        from edgar.usecases.sessions.search import search_sessions

        hits = search_sessions(self._context, text, limit=_SHOWN // 2).hits
        short = browsing.short_ids(self._context)
        for hit in hits:
            _say(f"{short[hit.session.id]}@{max(1, hit.turn)}  {one_line(hit.session.title, 55)}")
            _say(f"  {hit.snippet}")
        _say("/open ID@TURN reads one." if hits else "Nothing found.")

    def _memory(self, _: str) -> None:
        from edgar.usecases.memory.finding import list_facts

        _say(slash.fact_lines(list_facts(self._context)) or "No facts yet. Try /remember TEXT.")

    def _review(self, _: str) -> None:
        from edgar.shell.review import run_review

        run_review(self._context)

    def _edit(self, _: str) -> None:
        from edgar.base.editor import run_editor
        from edgar.usecases.round_trip import edit_memory

        _say(edit_memory(self._context, run_editor, self._agrees))

    def _resume(self, value: str) -> None:
        from edgar.usecases.sessions.resuming import launch, prepare_resume

        place, _, agent = value.rpartition("\n")
        resume = prepare_resume(self._context, place, agent or None)
        _say("\n".join(resume.notes))
        launch(resume)

    def _trash(self, name: str) -> None:
        from edgar.usecases.sessions.trashing import plan_trash, trash

        plan = plan_trash(self._context, [name])
        _say(trash(self._context, plan) if self._agrees(plan.question) else "Nothing was trashed.")

    def _stats(self, _: str) -> None:
        from edgar.usecases.sessions.stats import gather_stats

        for line in gather_stats(self._context).lines(78):
            print("".join(text for text, _ in line))

    def _quit(self, _: str) -> None:
        self._running = False


def run_shell(context: Context) -> None:
    Shell(context).run()


def _read_piped(_: str) -> str:
    return input()


def _say(text: str) -> None:
    if text:
        print(printable(text))
