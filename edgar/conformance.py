"""The conformance test for an adapter: `python -m edgar.conformance AGENT HOME`.

HOME is a home folder with some of the agent's sessions. Only a copy of it is used.
"""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from edgar.agents.place import standing_in
from edgar.agents.registry import AGENTS
from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.search import stored
from edgar.search.filters import Filter
from edgar.sessions.session import Session
from edgar.transcript.blocks import redacted
from edgar.transcript.history import History
from edgar.transcript.jsonl import Records
from edgar.transcript.model import KINDS, ROLES, Json
from edgar.transcript.reader import DamagedRecord, no_spill
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.search import search_sessions
from edgar.usecases.sessions.sharing import save_session
from edgar.usecases.sessions.stats import gather_stats

__all__ = ["check"]


def check(agent: str, home: str | Path) -> None:
    """Raise AssertionError, with all that is wrong, unless the adapter reads the home well."""
    problems = [
        str(problem) for problem in AGENTS.plugins.problems if f"`{agent}`" in problem.cause
    ]
    if agent not in AGENTS:
        problems = problems or [f"No agent `{agent}` is installed."]
    else:
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            copy = Path(shutil.copytree(home, Path(scratch, "home"))).resolve()
            context = Context(Path(scratch, "edgar"), copy)
            with standing_in(str(copy)), closing(library_of(context).index):
                problems = list(_problems(context, agent, copy))
    if problems:
        raise AssertionError("\n".join(dict.fromkeys(problems)))


def _problems(context: Context, agent: str, home: Path) -> Iterator[str]:
    before = _files_in(home)
    context.config.projects = [str(path) for path in home.iterdir() if path.is_dir()]
    sessions = list_sessions(context, [Filter("agent", agent)], everything=True)
    if not sessions:
        yield "No session was found. Is each folder taken from `folder_from` or `place`?"
    gather_stats(context)
    yield from map(str, library_of(context).problems)
    for _, name in stored.unknown_types(library_of(context).index, sessions):
        yield f"The record type `{name}` is unknown."
    yield from _unexpected(context, sessions, home / "expected.json")
    for session in sessions:
        try:
            yield from (f"{session.id}: {problem}" for problem in _of_session(context, session))
        except EdgarError as error:
            yield f"{session.id}: {error}"
    if _files_in(home) != before:
        yield "Reading changed a file in the home, or left one there."
    if context.home.log_file.exists():
        yield f"Faults were logged:\n{context.home.log_file.read_text('utf-8')[:4000]}"


def _files_in(home: Path) -> dict[Path, int]:
    """SQLite's readers note themselves in `-shm`."""
    files = (path for path in home.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return {path: path.stat().st_mtime_ns for path in files}


def _unexpected(context: Context, sessions: list[Session], file: Path) -> Iterator[str]:
    if not file.exists():
        return
    expected = {each["id"]: each for each in json.loads(file.read_bytes())["sessions"]}
    if {session.id for session in sessions} != expected.keys():
        yield f"The sessions are {sorted(s.id for s in sessions)}, not {sorted(expected)}."
    for session in sessions:
        history = open_session(context, session.key).history
        blocks = [block for message in history for block in message.blocks]
        found = {
            "cwd": session.cwd,
            "prompts": [block.text for block in blocks if block.kind == "typed"],
            "assistant_texts": [block.text for block in blocks if block.kind == "reply"],
            "tool_calls": sum(block.kind == "tool_call" for block in blocks),
        }
        if Path(session.cwd).is_relative_to(file.parent):
            del found["cwd"]  # It is not recorded, but comes from where the file lies.
        for name, wanted in expected.get(session.id, {}).items():
            if name in found and found[name] != wanted:
                yield f"{session.id}: `{name}` is {found[name]!r}, not {wanted!r}."


def _of_session(context: Context, session: Session) -> Iterator[str]:
    history = open_session(context, session.key).history
    yield from map(str, session.problems)
    if session.damaged:
        yield "Some of its records count as damaged."
    for message in history:
        if message.role not in ROLES or any(block.kind not in KINDS for block in message.blocks):
            yield f"A role or a kind is none of edgar's, in {message!r}."
            return
    yield from _with_a_field_missing(history)
    if not history.turns:
        return
    word = re.search(r"\b[a-z]{4,}\b", next(m.said for m in history if m.opens_turn))
    if word and not search_sessions(context, word[0], [Filter("agent", session.agent)]).hits:
        yield f"A search does not find `{word[0]}`."
    saved = save_session(context, session.key, str(context.home.data / "saved"), force=True)
    adopted = open_session(context, adopt_file(context, str(saved.path)).id).history
    if _contents(adopted) != _contents(history):
        yield "It changes when it is saved and adopted."
    if history.finished_turns:
        fork = open_session(context, fork_session(context, f"{session.key}@1").id).history
        if _contents(fork) != _contents(history.through(1)):
            yield "A fork at its first turn differs from that turn."


def _contents(history: History) -> list[tuple[int, str, str]]:
    """Results are left out, because saving adds one for each interrupted call."""
    blocks = ((m.turn, block) for m in map(redacted, history) for block in m.blocks)
    return [(turn, block.kind, block.text) for turn, block in blocks if block.kind != "tool_result"]


def _with_a_field_missing(history: History) -> Iterator[str]:
    """Agents change their formats. Then a record may count as damaged, but nothing may crash."""
    with history.file.stream() as stream:
        records: dict[int, Json] = {offset: record for offset, _, record in Records(stream)}
    for record in (records[entry.offset] for entry in history.file.scan.entries):
        for name in record:
            try:
                rest = {key: value for key, value in record.items() if key != name}
                history.file.reader.decode(rest, no_spill)
            except DamagedRecord:
                continue
            except Exception as error:
                yield f"Without the field `{name}`, `decode` raises {error!r}. Use `required`."


def _main(arguments: list[str]) -> str | None:
    if len(arguments) != 2:
        return "Usage: python -m edgar.conformance AGENT HOME"
    try:
        check(*arguments)
    except AssertionError as error:
        return str(error)
    except Exception as error:
        return explain(error)
    print(f"{arguments[0]} conforms.")
    return None


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
