"""The Memory view: the facts, each with its evidence and history."""

from __future__ import annotations

import time
from asyncio import to_thread
from typing import TYPE_CHECKING

from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line
from edgar.base.when import parse_since
from edgar.memory.model import KINDS, Fact
from edgar.tui.actions import MEMORY
from edgar.tui.dialogs import Choice, Notice, Picker
from edgar.tui.look import Run
from edgar.tui.views.facts import CardLine, FactsView, grounds, statement
from edgar.usecases.memory import changing, checking, finding, history
from edgar.usecases.memory.outcome import labels, mention, proposer

if TYPE_CHECKING:
    from edgar.tui.app import Browser

_VERDICT_STYLES = {"verified": "success", "unverified": "muted"}


class MemoryView(FactsView):
    def __init__(self, browser: Browser) -> None:
        super().__init__(browser)
        self._show_past = False
        self._verdicts: dict[int, checking.Verdict] = {}

    @property
    def place(self) -> str:
        return MEMORY

    def fetch(self, text: str) -> tuple[list[Fact], str]:
        facts = finding.list_facts(
            self.context, ["all"] if self._show_past else ["active", "pending"]
        )
        facts.sort(key=lambda fact: (fact.status != "active", not fact.pinned, -fact.id))
        if text.strip():
            others = [
                f for f in facts if f.status != "active" and text.casefold() in f.text.casefold()
            ]
            facts = finding.recall(self.context, text, 100) + others
        return facts, f"Memory · {count(len(facts), 'fact')}" + " · past ones too" * self._show_past

    def notes(self, fact: Fact) -> str:
        verdict = [self._verdicts[fact.id].verdict] if fact.id in self._verdicts else []
        return ", ".join(dict.fromkeys([*labels(fact), *verdict]))

    def when_empty(self) -> list[Run]:
        key = self.browser.keymap.key
        return [
            ("\nNothing is remembered yet.\n\n", "heading"),
            ("/remember TEXT", "key"),
            (" adds a fact, which agents get at their next start.\n", ""),
            (key("import"), "key"),
            (" imports CLAUDE.md, AGENTS.md or an agent's own memory, for you to review.", ""),
        ]

    def describe(self, fact: Fact) -> tuple[str, list[CardLine]]:
        details = history.show(self.context, fact.id)
        self.evidence, fact = details.evidence, details.fact
        where = "all projects" if fact.scope == "global" else "this project"
        lines = statement(fact)
        lines += [
            ("Is", [(f"{fact.state} {fact.kind} for {where}, trust {fact.trust}", "")]),
            ("From", [(proposer(fact), ""), (f" · in {count(fact.uses, 'brief')}", "muted")]),
        ]
        if verdict := self._verdicts.get(fact.id):
            style = _VERDICT_STYLES.get(verdict.verdict, "warning")
            lines.append(("Check", [(verdict.verdict, style), (f": {verdict.reason}", "")]))
        lines += grounds(details.evidence, details.citations, self.browser.keymap.key("evidence"))
        lines += [("Replaces", [(mention(old, 300), "")]) for old in details.replaces]
        for number, entry in enumerate(details.history):
            change = next(c for c in entry.changes if c.fact.id == fact.id)
            lines.append((" " if number else "History", _entry(entry, history.describe(change))))
        return f"Fact {fact.id}", lines

    async def do_reword(self) -> None:
        fact = self.current
        if fact.status == "pending":
            await self.browser.show_view("review")
        elif text := await self.new_words(fact, "save"):
            await self.change(changing.reword, fact.id, text)

    async def do_forget(self) -> None:
        await self.change(changing.forget, self.current.id)

    async def do_pin_fact(self) -> None:
        await self.change(changing.unpin if self.current.pinned else changing.pin, self.current.id)

    async def do_restore_fact(self) -> None:
        if self.current.status not in ("rejected", "forgotten"):
            raise EdgarError(f"This fact is {self.current.status}, not rejected or forgotten.")
        await self.change(changing.confirm, self.current.id)

    async def do_show_past(self) -> None:
        self._show_past = not self._show_past
        await self.reload.now()

    async def do_promote(self) -> None:
        fact = self.current
        choices = [Choice({"kind": None}, "Trust it one step more", after=f"now {fact.trust}")]
        choices += [Choice({"everywhere": True}, "Make it global")] * (fact.scope != "global")
        choices += [
            Choice({"kind": kind}, f"Change its kind to {kind}")
            for kind in KINDS
            if kind != fact.kind
        ]
        if how := await self.browser.ask(Picker(f"Promote fact {fact.id}", choices)):
            await self.change(changing.promote, fact.id, **how)

    async def do_check(self) -> None:
        verdicts = await to_thread(checking.check, self.context)
        self._verdicts = {verdict.fact.id: verdict for verdict in verdicts}
        await self.reload.now()
        words = [verdict.verdict for verdict in verdicts]
        tally = ", ".join(f"{words.count(word)} {word}" for word in dict.fromkeys(words))
        hint = f" {self.browser.keymap.key('sync')} corrects the stale." * ("stale" in words)
        self.browser.say(f"{tally or 'No active facts'}.{hint}")

    async def do_sync(self) -> None:
        verdicts = await to_thread(checking.check, self.context)
        for correction in await to_thread(checking.corrections, self.context, verdicts):
            lines: list[list[Run]] = [
                [(correction.fact.text, "heading")],
                [(correction.verdict.reason, "warning")],
            ]
            for was, now in correction.changes:
                lines += [[], [(f"Was {was.place}\n", "muted"), (was.content, "removed")]]
                lines += (
                    [[(f"Now {now.place}\n", "muted"), (now.content, "success")]] if now else []
                )
            hint = "y it still holds · e edit · d forget · s skip · esc stop"
            answer = await self.browser.ask(Notice("Stale", lines, ("y", "e", "d", "s"), hint))
            if answer is None:
                break
            text = await self.new_words(correction.fact, "save") if answer == "e" else None
            if answer in "yd" or text:
                await self.change(
                    checking.correct, correction, "forget" if answer == "d" else "holds", text
                )
        self._verdicts = {}
        await self.change(checking.mark_stale)

    async def do_repair(self) -> None:
        from edgar.usecases.memory.repairing import repair

        plan = await to_thread(repair, self.context, dry_run=True)
        if plan.mended and await self.browser.agrees("Repair that?", [[(plan.message, "")]]):
            await self.change(repair)
        elif not plan.mended:
            self.browser.say(plan.message)

    async def do_purge(self) -> None:
        from edgar.usecases.memory.purging import purge, purge_question

        fact = self.current
        if await self.browser.agrees(await to_thread(purge_question, self.context, fact.id)):
            await self.change(purge, fact.id)

    async def do_memory_status(self) -> None:
        from edgar.usecases.memory.status import status

        rows = (await to_thread(status, self.context)).rows
        entries = await to_thread(history.log, self.context, since=parse_since("today"), limit=100)
        lines: list[list[Run]] = [[(f"{label:11}", "muted"), (text, "")] for label, text in rows]
        lines += [[], [("Today", "heading")]] if entries else []
        lines += [
            _entry(e, one_line("; ".join(mention(c.fact, 40) for c in e.changes), 50))
            for e in entries
        ]
        await self.browser.read("Memory", lines)


def _entry(entry: history.Entry, what: str) -> list[Run]:
    when = time.strftime("%d %b %H:%M", time.localtime(entry.time))
    actor = "you" if entry.actor == "person" else entry.actor
    return [(f"{when} ", "muted"), (f"{entry.action} by {actor}", ""), (f": {what}", "muted")]


VIEW = MemoryView
