"""What is done inside a transcript."""

from __future__ import annotations

from asyncio import to_thread
from functools import partial
from typing import TYPE_CHECKING

from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line
from edgar.search.sessions import Session
from edgar.tui.dialogs import Ask, Choice, Picker
from edgar.tui.terminal import copy_with_a_program, show_outside
from edgar.tui.views.sessions import SessionsView
from edgar.usecases.sessions.library import library_of

if TYPE_CHECKING:
    from edgar.tui.reading.items import Item


class Reading:
    def __init__(self, view: SessionsView) -> None:
        self._view = view
        self._browser = view.browser
        self._do = view.transcript.do

    async def do_fold(self) -> None:
        if not await self._do(lambda pager: pager.fold()):
            raise EdgarError("This block has nothing folded. Those that do start with ▸.")

    async def do_fold_all(self) -> None:
        await self._do(lambda pager: pager.fold_all())

    async def do_next_turn(self) -> None:
        await self._do(lambda pager: pager.step_turn(1))

    async def do_previous_turn(self) -> None:
        await self._do(lambda pager: pager.step_turn(-1))

    async def do_outline(self) -> None:
        prompts = await self._do(lambda pager: pager.outline())
        if not prompts:
            raise EdgarError("This session has no prompt yet, and so no turns.")
        choices = [Choice(turn, text, str(turn)) for turn, text in prompts]
        start = max(0, self._view.transcript.frame.turn - 1)
        if turn := await self._browser.ask(Picker("Turns", choices, start)):
            await self._do(lambda pager: pager.go_to_turn(turn))

    async def do_next_match(self) -> None:
        await self._match(1)

    async def do_previous_match(self) -> None:
        await self._match(-1)

    async def _match(self, step: int) -> None:
        if not self._view.listing.highlighter.patterns:
            raise EdgarError(
                f"Search for something first, with {self._browser.keymap.key('search')}."
            )
        if not await self._do(lambda pager: pager.next_match(step)):
            found = await self._do(lambda pager: pager.match_from_the_other_end(step))
            wrapped = f"Went on from the {'start' if step > 0 else 'end'}."
            self._browser.say(wrapped if found else "Nothing in this transcript matches.")

    async def _item(self) -> Item:
        if item := await self._do(lambda pager: pager.item):
            return item
        raise EdgarError("This session has no messages yet.")

    async def do_copy(self) -> None:
        item = await self._item()
        await self._copy(
            item.source, f"{item.noun} ({count(len(item.source.splitlines()), 'line')})"
        )

    async def do_copy_id(self) -> None:
        await self._copy(self._view.current.id, self._view.current.id)

    async def _copy(self, text: str, what: str) -> None:
        self._browser.copy_to_clipboard(text)
        if program := await to_thread(copy_with_a_program, text):
            self._browser.say(f"Copied {what}, with {program}.")
        else:
            pager = self._browser.keymap.key("view")
            self._browser.say(
                f"Sent {what} to the terminal's clipboard. If it has none, try {pager}."
            )

    async def do_view(self) -> None:
        await self._show_outside(in_editor=False)

    async def do_view_in_editor(self) -> None:
        await self._show_outside(in_editor=True)

    async def _show_outside(self, *, in_editor: bool) -> None:
        item = await self._item()
        suffix = {"reply": ".md", "diff": ".diff"}.get(item.language or item.kind, ".txt")
        self._browser.lend(partial(show_outside, item.source, suffix, in_editor=in_editor))

    async def do_remember_prompt(self) -> None:
        from edgar.usecases.memory.adding import Quote, add

        item, session = await self._item(), self._view.current
        if item.kind != "typed" or item.block is None or item.depth:
            raise EdgarError(
                "A fact can start only from a prompt: move to one, or write it with /remember."
            )
        text = await self._browser.ask(Ask("Remember", one_line(item.source, 2000), "remember"))
        if text:
            # A stranger typed an adopted session, so it is no evidence.
            evidence = (
                []
                if session.adopted or session.private
                else [Quote(item.block, session.id, item.turn)]
            )
            added = await to_thread(add, self._view.context, text, evidence=evidence)
            self._browser.say(added.message)

    async def do_parent(self) -> None:
        session = self._view.current
        if not session.above:
            raise EdgarError("This session is not a fork, so it has no parent.")
        if not any(s.id == session.above for s in library_of(self._view.context).visible()):
            raise EdgarError("The parent of this session is gone.")
        await self._view.go_to(session.above, turn=session.parent_turn)

    async def do_sibling(self) -> None:
        session, children = self._view.current, library_of(self._view.context).sessions().children

        def forks_of(parent: str | None) -> list[Session]:
            return [c for c in children.get(parent or "", ()) if c.listed and c.parent == parent]

        siblings, own = forks_of(session.parent), forks_of(session.id)
        here = [fork for fork in own if fork.parent_turn == self._view.transcript.frame.turn]
        if len(siblings) > 1 and not here:
            place = [sibling.id for sibling in siblings].index(session.id)
            target = siblings[(place + 1) % len(siblings)]
        elif own:
            target = (here or own)[0]
        else:
            raise EdgarError("This session has no sibling, and no fork of its own.")
        await self._view.go_to(target.id, turn=target.inherited_turns or None)
