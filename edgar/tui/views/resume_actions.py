"""The actions that start an agent on a session."""

from __future__ import annotations

from asyncio import to_thread
from functools import partial

from edgar.agents.registry import AGENTS
from edgar.base.errors import EdgarError
from edgar.render.cards import row
from edgar.transcript.source import session_key
from edgar.tui.dialogs import Choice, Notice, Picker
from edgar.tui.views.sessions_view import SessionsView
from edgar.usecases.sessions.navigation import name_of


class ResumeActions:
    def __init__(self, view: SessionsView) -> None:
        self._view = view
        self._window = view.window
        self._context = view.context

    async def do_resume(self) -> None:
        await self.resume(name_of(self._view.current))

    async def do_resume_in(self) -> None:
        from edgar.usecases.sessions.resuming import resume_targets

        session = self._view.current
        turn = self._view.turn_in_view or session.turns
        # Without a turn in its name, a session can go back to its agent as it is.
        name = name_of(session, None if turn == session.turns else turn)
        agents = await to_thread(resume_targets, self._context, name)
        choices = [Choice(agent, AGENTS[agent].title) for agent in agents]
        agent = await self._window.ask(Picker(f"Continue from turn {turn} in", choices))
        if agent:
            await self.resume(name, agent)

    async def resume(self, name: str, agent: str | None = None, folder: str | None = None) -> None:
        from edgar.usecases.sessions.resuming import launch, prepare_resume

        window = self._window
        if window.demo:
            raise EdgarError("The demo starts no agent.", "Try it on your own sessions.")
        resume = await to_thread(prepare_resume, self._context, name, agent, folder)
        title = AGENTS[resume.agent].title
        notes = [row("", note) for note in resume.notes]
        heading, hint = f"Before {title} starts", "enter start · esc cancel"
        if notes and not await window.ask(Notice(heading, notes, ("enter",), hint)):
            outcome = f"{title} was not started. The session for it is ready here."
        else:
            code = window.run_suspended(partial(launch, resume))
            outcome = f"{title} ended with exit code {code}." if code else f"Back from {title}."
        await window.open_session(session_key(resume.agent, resume.id))
        window.say(outcome)
