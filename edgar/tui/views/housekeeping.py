"""What is done to whole sessions: fork, resume, share, mark, sort and trash."""

from __future__ import annotations

from asyncio import to_thread
from functools import partial
from typing import Any

from edgar.agents import AGENTS
from edgar.base.errors import EdgarError
from edgar.base.text import count
from edgar.search.filters import STATES
from edgar.search.sessions import Session
from edgar.tui.actions import TRANSCRIPT
from edgar.tui.dialogs import Ask, Choice, Notice, Picker
from edgar.tui.views.sessions import SessionsView, name_of
from edgar.usecases.sessions import browsing, marking
from edgar.usecases.sessions.library import library_of


class Housekeeping:
    def __init__(self, view: SessionsView) -> None:
        self._view = view
        self._browser = view.browser
        self._context = view.context

    def _targets(self) -> list[Session]:
        """The selected sessions that are listed, else the one under the cursor."""
        listed = {row.session.id: row.session for row in self._view.rows.items}
        chosen = [session for key, session in listed.items() if key in self._view.selected]
        return chosen if chosen and self._view.place != TRANSCRIPT else [self._view.current]

    async def do_fork(self) -> None:
        _ = self._view.current
        if self._view.place == TRANSCRIPT and not self._view.transcript.frame.turn:
            await self._browser.general.run("/fork 1")
        else:
            await self._browser.general.run("/fork")

    async def do_resume(self) -> None:
        await self.resume(name_of(self._view.current), None)

    async def do_resume_in(self) -> None:
        from edgar.usecases.sessions.resuming import resume_targets

        session, place = self._view.current, await self._view.place_in_view() or ""
        turn = browsing.split_turn(place)[1]
        place = name_of(session) if turn == session.turns else place
        agents = await to_thread(resume_targets, self._context, place)
        title = f"Continue from turn {turn or session.turns} in"
        choices = [Choice(agent, AGENTS[agent].title) for agent in agents]
        if agent := await self._browser.ask(Picker(title, choices)):
            await self.resume(place, agent)

    async def resume(self, place: str, agent: str | None) -> None:
        from edgar.usecases.sessions.resuming import launch, prepare_resume

        browser = self._browser
        if browser.demo:
            raise EdgarError("The demo starts no agent. On your own sessions, this does.")
        resume = await to_thread(prepare_resume, self._context, place, agent)
        title = AGENTS[resume.agent].title
        notes = [[(note, "")] for note in resume.notes]
        heading, hint = f"Before {title} starts", "enter start · esc cancel"
        if notes and await browser.ask(Notice(heading, notes, ("enter",), hint)) != "enter":
            outcome = f"{title} was not started. The session for it is ready here."
        else:
            code = browser.lend(partial(launch, resume))
            outcome = f"{title} ended with exit code {code}." if code else f"Back from {title}."
        await self._view.go_to(resume.id)
        browser.say(outcome)

    async def do_save(self) -> None:
        await self._write("Save as", "save", "jsonl")

    async def do_export(self) -> None:
        await self._write("Export as (.html or .md)", "export", "html")

    async def _write(self, title: str, command: str, suffix: str) -> None:
        name = f"edgar-{self._view.current.id[:13]}.{suffix}"
        if name := await self._browser.ask(Ask(title, name, "write")) or "":
            taken = (self._context.cwd / name).is_file()
            if not taken or await self._browser.agrees(f"Replace {name}?"):
                await self._browser.general.run(f"/{command} {name}{' --force' * taken}")

    async def do_adopt(self) -> None:
        self._browser.general.type_in("/adopt ")

    async def _mark(self, sessions: list[Session], words: str, **marks: Any) -> None:
        await to_thread(marking.mark_sessions, self._context, list(map(name_of, sessions)), **marks)
        await self._done(words.format(count(len(sessions), "session")))

    async def _done(self, words: str) -> None:
        self._view.selected.clear()
        await self._view.reload.now()
        self._browser.say(words)

    async def do_rename(self) -> None:
        session = self._view.current
        title = await self._browser.ask(Ask("Title (empty restores the agent's)", session.title))
        if title is not None:
            await self._mark([session], "Renamed it.", title=title)

    async def do_tag(self) -> None:
        sessions = self._targets()
        shared = [tag for tag in sessions[0].tags if all(tag in s.tags for s in sessions)]
        text = await self._browser.ask(Ask("Tags, parted by spaces", " ".join(shared)))
        if text is not None:
            removed = set(shared) - set(text.replace("#", "").replace(",", " ").split())
            await self._mark(sessions, "Tagged {}.", add_tags=[text], remove_tags=removed)

    async def _toggle(self, mark: str, on_words: str, off_words: str) -> None:
        sessions = self._targets()
        turn_on = not all(getattr(session, mark) for session in sessions)
        await self._mark(sessions, on_words if turn_on else off_words, **{mark: turn_on})

    async def do_pin(self) -> None:
        await self._toggle("pinned", "Pinned and kept {}.", "Unpinned {}.")

    async def do_archive(self) -> None:
        again = self._browser.keymap.key("show_all")
        await self._toggle(
            "archived", f"Archived {{}}. {again} shows the archive.", "Brought back {}."
        )

    async def do_private(self) -> None:
        await self._toggle(
            "private", "Made {} private: hidden from agents and learning.", "Made {} public."
        )

    async def do_keep(self) -> None:
        names = list(map(name_of, self._targets()))
        await self._done((await to_thread(marking.keep_sessions, self._context, names))[1])

    async def do_keep_all(self) -> None:
        why = "edgar hard-links each transcript, which takes no space until its agent deletes it."
        if await self._browser.agrees("Keep all sessions, now and from now on?", [[(why, "")], []]):
            work = to_thread(marking.keep_from_now_on, self._context)
            await self._done((await self._view.slowly("Keeping…", work))[1])

    async def do_trash(self) -> None:
        await self.trash(list(map(name_of, self._targets())))

    async def trash(self, names: list[str]) -> None:
        from edgar.usecases.sessions.trashing import plan_trash, trash

        plan = await to_thread(plan_trash, self._context, names)
        listed = [[(f"  {s.title or s.id}", "")] for s in plan.sessions] if len(names) > 1 else []
        if await self._browser.agrees(plan.question, listed):
            words = await to_thread(trash, self._context, plan)
            await self._browser.live.catch_up()
            self._view.read(False)
            await self._done(words)

    async def do_sort(self) -> None:
        orders = list(browsing.ORDERS)
        picker = Picker(
            "Sort by", [Choice(o, o) for o in orders], orders.index(self._view.lister.order)
        )
        if order := await self._browser.ask(picker):
            self._view.lister.order = order
            await self._view.reload.now()

    async def do_filter(self) -> None:
        sessions = await to_thread(library_of(self._context).visible)
        filters = sorted({f"tag:{tag}" for session in sessions for tag in session.tags})
        filters += [f"is:{state}" for state in STATES]
        filters += sorted({f"agent:{session.agent}" for session in sessions})
        filters += ["since:today", "since:1w", "since:1mo"]
        if chosen := await self._browser.ask(Picker("Only", [Choice(f, f) for f in filters])):
            self._browser.bar.set(f"{self._view.text} {chosen} ".lstrip())
