"""Going on with a session, in its own agent or in another."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from edgar.agents.agent import Agent
from edgar.agents.handover import hand_over
from edgar.agents.registry import AGENTS, program_named
from edgar.agents.writing import NewSession
from edgar.base.context import Context
from edgar.base.errors import EdgarError, Remedy
from edgar.base.files import write_file
from edgar.base.text import count, one_line
from edgar.sessions.marks import Continuation, changing_marks
from edgar.sessions.session import UNINDEXED, Session
from edgar.transcript.codec import dumps
from edgar.transcript.source import session_key
from edgar.usecases.sessions.browsing import Opened, open_session, split_turn
from edgar.usecases.sessions.forking import finished_history
from edgar.usecases.sessions.library import library_of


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
    opened = _open(context, name)
    return _targets(context, opened.session, _own_command(context, name, opened) is not None)


def prepare_resume(
    context: Context,
    name: str,
    agent: str | None = None,
    cwd: str | None = None,
    *,
    launching: bool = True,
) -> Resume:
    """Find the command that goes on with `ID[@TURN]`, writing a new session where one is needed."""
    chosen = program_named(agent) if agent is not None else None
    session, history = opened = _open(context, name)
    folder = _chosen_folder(context, cwd) if cwd else _folder_of(context, opened)
    recorded = filter(None, (session.cwd, *history.file.scan.folders))
    has_run_there = str(folder) in map(os.path.realpath, recorded)
    own = _own_command(context, name, opened) if has_run_there else None
    targets = _targets(context, session, own is not None)
    target = chosen or AGENTS[targets[0]]
    if target.name not in targets:
        raise EdgarError(
            f"{target.title} can only reopen a session of its own, whole and in its own folder. "
            f"This one can go on in {', '.join(targets)}.",
            Remedy.CHOOSE_AGENT,
        )
    if launching:
        _require_installed(target)
    if own and target.name == session.agent:
        message = f"Continuing {session.id} in {target.title}."
        return Resume(target.name, session.id, Path(session.path), folder, own, [], message)
    return _write_continuation(context, opened, target, folder)


def launch(resume: Resume) -> int:
    """Run the agent in the foreground, and return its exit code."""
    import shutil
    import subprocess

    _require_installed(AGENTS[resume.agent])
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


def _open(context: Context, name: str) -> Opened:
    """Without a turn, an unfinished last one comes along: it may be why the person is moving on."""
    if split_turn(name)[1] is None:
        return open_session(context, name)
    return finished_history(context, name)


def _own_command(context: Context, name: str, opened: Opened) -> list[str] | None:
    """How the session's agent opens it as it is, if that agent still has it."""
    session, history = opened
    if split_turn(name)[1] is not None or session.number == UNINDEXED or session.caller:
        return None
    if library_of(context).catalog.kept.holds(history.file.source):
        return None
    return AGENTS[session.agent].resume_command(session.id, session.path)


def _targets(context: Context, session: Session, as_it_is: bool) -> list[str]:
    """A fork goes back to the agent of the session that it came from."""
    writable = [agent for agent in AGENTS.values() if agent.writer()]
    names = [agent.name for agent in sorted(writable, key=lambda agent: not agent.is_installed())]
    line = (session, *library_of(context).sessions().ancestors(session))
    first = next((s.agent for s in line if AGENTS[s.agent].program), session.agent)
    return list(dict.fromkeys([first, *names])) if as_it_is or first in names else names


def _chosen_folder(context: Context, chosen: str) -> Path:
    folder = context.cwd / os.path.expanduser(chosen)
    if not os.path.isdir(folder):
        raise EdgarError(f"{folder} is not a folder.", Remedy.CHOOSE_FOLDER)
    return Path(os.path.realpath(folder))


def _folder_of(context: Context, opened: Opened) -> Path:
    """Where the session started, or where that is now, or else the latest folder that it ran in."""
    session, history = opened
    if session.number == UNINDEXED or not session.cwd:
        return Path(os.path.realpath(context.cwd))  # A stranger's file does not choose the folder.
    present = library_of(context).projects.present_folder(session.cwd, session.updated)
    # A fork has no folders of its own yet, but its parent may.
    scan = history.refs[-1].file.scan if history.refs else history.file.scan
    for folder in (present, *reversed(history.file.scan.folders or scan.folders)):
        if folder and os.path.isabs(folder) and os.path.isdir(folder):
            return Path(os.path.realpath(folder))
    raise EdgarError(
        f"The session's folder, {one_line(session.cwd, 300)}, is gone.", Remedy.CHOOSE_FOLDER
    )


def _require_installed(agent: Agent) -> None:
    if not agent.is_installed():
        cause = f"{agent.title} is not installed: there is no `{agent.program}` on PATH."
        raise EdgarError(cause, Remedy.CHOOSE_AGENT)


def _write_continuation(context: Context, opened: Opened, agent: Agent, folder: Path) -> Resume:
    session, history = opened
    handover, writer = hand_over(history.refs, agent.name), agent.writer()
    assert writer is not None
    missing = [problem.cause for problem in history.problems]
    if not handover.steps and not handover.summary:
        cause = " ".join([f"{session.id} has nothing to continue from.", *missing])
        raise EdgarError(cause, Remedy.CHOOSE_LISTED_SESSION)
    new = NewSession(handover, folder, one_line(session.title) if session.titled else "")
    path, key = writer.path_for(new), session_key(agent.name, new.id)
    # The link comes first, so that the new session is never seen without its source's privacy.
    with changing_marks(context.home) as marks:
        link = Continuation(session.key, history.turns, handover.turns, bool(session.adopted))
        marks.continuations[key] = link
    try:
        write_file(path, (dumps(record) + b"\n" for record in writer.records(new)), replace=False)
    except (OSError, EdgarError):
        with changing_marks(context.home) as marks:
            del marks.continuations[key]
        raise
    notes = [*missing, *handover.notes]
    if session.damaged:
        notes.append(f"Left out: {count(session.damaged, 'damaged line')} of its file.")
    if session.adopted:
        notes.append("Warning: this history is someone else's, and the model may act on it.")
    turns = count(history.turns, "turn")
    message = f"Wrote {turns} of {session.id} as a new {agent.title} session, {new.id}."
    argv = agent.resume_command(new.id, str(path)) or []
    return Resume(agent.name, new.id, path, folder, argv, notes, message)
