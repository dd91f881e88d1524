"""Going on with a session, in its own agent or in another."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from edgar.agents import AGENTS
from edgar.agents.handover import Handover
from edgar.agents.launching import LAUNCHABLE, command_for, is_installed
from edgar.agents.writing import WRITABLE, NewSession, writer_for
from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError
from edgar.base.files import write_file
from edgar.base.text import count, one_line
from edgar.search.sessions import Session
from edgar.sessions.marks import changing_marks
from edgar.transcript.codec import dumps
from edgar.transcript.history import History
from edgar.usecases.sessions.browsing import open_session, split_turn
from edgar.usecases.sessions.forking import finished_history
from edgar.usecases.sessions.library import FOREIGN, library_of


class Resume(NamedTuple):
    agent: str
    #: Of the session that the agent opens: the one that was named, or a new one.
    id: str
    path: Path
    cwd: Path
    argv: list[str]
    #: What was not carried over, and warnings.
    notes: list[str]
    #: What was done, in one line.
    message: str = ""

    @property
    def command_line(self) -> str:
        return f"cd {shlex.quote(str(self.cwd))} && {shlex.join(self.argv)}"

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "path": str(self.path), "cwd": str(self.cwd)}


def resume_targets(context: Context, name: str) -> list[str]:
    """The agents that a session can go on in, the default first."""
    session, history = _open(context, name)
    return _targets(context, session, _own_command(context, name, session, history) is not None)


def prepare_resume(
    context: Context,
    name: str,
    agent: str | None = None,
    cwd: str | None = None,
    *,
    launching: bool = True,
) -> Resume:
    """Find the command that goes on with `ID[@TURN]`, writing a new session where one is needed."""
    if agent is not None and agent not in LAUNCHABLE:
        raise UsageError(
            f"`{one_line(agent, 40)}` is not an agent to continue in. Use {', '.join(LAUNCHABLE)}."
        )
    session, history = _open(context, name)
    folder = _folder(context, session, cwd)
    moved = not session.cwd or os.path.realpath(session.cwd) != str(folder)
    own = None if moved else _own_command(context, name, session, history)
    targets = _targets(context, session, own is not None)
    agent = agent or targets[0]
    title = AGENTS[agent].title
    if agent not in targets:
        raise EdgarError(
            f"{title} can only reopen a session of its own, whole and in its own folder. "
            f"Choose one of {', '.join(targets)} with --in."
        )
    if launching:
        _require_installed(agent)
    if own and agent == session.agent:
        message = f"Continuing {session.id} in {title}."
        return Resume(agent, session.id, Path(session.path), folder, own, [], message)
    return _write_continuation(context, session, history, agent, folder)


def launch(resume: Resume) -> int:
    """Run the agent in the foreground, and return its exit code."""
    import shutil
    import subprocess

    _require_installed(resume.agent)
    # By its full path: the session's folder must not decide which program runs.
    program = os.path.abspath(shutil.which(resume.argv[0]) or resume.argv[0])
    environment = {**os.environ, "PWD": str(resume.cwd)}
    process = subprocess.Popen([program, *resume.argv[1:]], cwd=resume.cwd, env=environment)
    while True:
        try:
            code = process.wait()
        except KeyboardInterrupt:  # Ctrl-C is the agent's to answer.
            continue
        return code if code >= 0 else 128 - code


def _open(context: Context, name: str) -> tuple[Session, History]:
    """Without a turn, an unfinished last one comes along: it may be why the person is moving on."""
    return (open_session if split_turn(name)[1] is None else finished_history)(context, name)


def _own_command(
    context: Context, name: str, session: Session, history: History
) -> list[str] | None:
    """How the session's agent opens it as it is, if that agent still has it."""
    if split_turn(name)[1] is not None or session.number == FOREIGN or session.subagent_of:
        return None
    if library_of(context).catalog.kept.holds(history.file.source):
        return None
    return command_for(session.agent, session.id, session.path)


def _targets(context: Context, session: Session, as_it_is: bool) -> list[str]:
    by_id, seen = library_of(context).sessions().by_id, {session.id}
    while session.agent == "edgar" and session.parent in by_id and session.parent not in seen:
        seen.add((session := by_id[session.parent]).id)
    first = [session.agent] if as_it_is or session.agent in WRITABLE else []
    return list(dict.fromkeys([*first, *sorted(WRITABLE, key=lambda a: not is_installed(a))]))


def _folder(context: Context, session: Session, chosen: str | None) -> Path:
    if chosen:
        folder = context.cwd / os.path.expanduser(chosen)
        if not os.path.isdir(folder):
            raise EdgarError(f"{folder} is not a folder. Give --cwd one that exists.")
    elif session.number == FOREIGN or not session.cwd:
        folder = context.cwd  # A stranger's file does not choose where an agent runs.
    elif not os.path.isabs(folder := Path(session.cwd)) or not os.path.isdir(folder):
        raise EdgarError(
            f"The session's folder, {one_line(session.cwd, 300)}, is gone. "
            "Continue in another with --cwd DIR."
        )
    return Path(os.path.realpath(folder))


def _require_installed(agent: str) -> None:
    if not is_installed(agent):
        raise EdgarError(
            f"{AGENTS[agent].title} is not installed: there is no `{agent}` on PATH. "
            "Install it, or choose another agent with --in."
        )


def _write_continuation(
    context: Context, session: Session, history: History, agent: str, folder: Path
) -> Resume:
    handover = Handover(ref.load() for ref in history.sent_to_model())
    if not handover.steps and not handover.summary:
        cause = " ".join(history.problems) or "Choose another from `edgar list`."
        raise EdgarError(f"{session.id} has nothing to continue from. {cause}")
    new = NewSession(handover, folder, one_line(session.title) if session.titled else "")
    writer = writer_for(agent)
    path = writer.path_for(new)
    # First, so that the new session is never seen without its source's privacy.
    with changing_marks(context.home) as marks:
        marks.continuations[new.id] = {
            "parent": session.id,
            "parent_turn": history.turns,
            "turns": handover.turns,
            "adopted": bool(session.adopted),
        }
    write_file(path, (dumps(record) + b"\n" for record in writer.records(new)), replace=False)
    notes = [*history.problems, *handover.notes]
    if session.damaged:
        notes.append(f"Left out: {count(session.damaged, 'damaged line')} of its file.")
    if session.adopted:
        notes.append("Warning: this history is someone else's, and the model may act on it.")
    message = (
        f"Wrote {count(history.turns, 'turn')} of {session.id} as a new {AGENTS[agent].title} "
        f"session, {new.id}."
    )
    argv = command_for(agent, new.id, str(path)) or []
    return Resume(agent, new.id, path, folder, argv, notes, message)
