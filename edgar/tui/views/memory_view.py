"""The Memory view: the facts, each with its evidence and history."""

from __future__ import annotations

import os
from asyncio import to_thread

from edgar.base.errors import EdgarError
from edgar.base.text import count, one_line
from edgar.base.when import parse_since
from edgar.memory.model import KINDS, TOPIC_JOINT, Fact
from edgar.render.cards import BLANK_ROW, Card, CardRow, Span, row
from edgar.tui.actions import MEMORY, Area
from edgar.tui.dialogs import Choice, Picker
from edgar.tui.dialogue_runner import ask_for_new_text, run_dialogue
from edgar.tui.views.facts_view import MOST_CHARACTERS, FactsView
from edgar.tui.window import Window
from edgar.usecases.dialogues import fact_cards, stale_facts
from edgar.usecases.dialogues.confirmations import purge_fact
from edgar.usecases.memory import brief_report, changing, checking, finding, history, remembering
from edgar.usecases.memory.outcome import labels, mention, proposer

_MOST_RECALLED = 100
_MOST_LOG_ENTRIES = 100


class MemoryView(FactsView):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._show_past = False
        #: The facts for which the brief has no room.
        self._cut: set[int] = set()
        #: From the last check, by the fact's id.
        self._verdicts: dict[int, checking.Verdict] = {}

    @property
    def area(self) -> Area:
        return MEMORY

    def fetch(self, search_text: str) -> list[Fact]:
        statuses = ["all"] if self._show_past else ["active", "pending"]
        facts = finding.list_facts(self.context, statuses)
        self._cut = {fact.id for fact in brief_report.current_budget(self.context).cut}
        facts.sort(key=self._rank)
        if not search_text.strip():
            return facts
        # Recall finds only active facts.
        wanted = search_text.casefold()
        others = [f for f in facts if f.status != "active" and wanted in f.text.casefold()]
        return finding.recall(self.context, search_text, _MOST_RECALLED) + others

    def _rank(self, fact: Fact) -> tuple[object, ...]:
        """The order of the brief, then what it leaves out."""
        if fact.status != "active":
            return (2, -fact.id)
        is_left_out = fact.id in self._cut or bool(fact.paths) or fact.kind == "summary"
        return (int(is_left_out), not fact.pinned, fact.scope == "global", fact.position)

    def list_title(self, facts: int) -> str:
        title = f"Memory · {count(facts, 'fact')}"
        if self.context is not self.window.context:
            title = f"{self.context.project.root.name} · {title}"
        if self._cut and not self.search_text:
            title += f" · {len(self._cut):,} past the budget"
        return f"{title} · past ones too" if self._show_past else title

    def notes(self, fact: Fact) -> str:
        notes, checked = labels(fact), self._verdicts.get(fact.id)
        if checked and checked.verdict not in notes:
            notes.append(checked.verdict)
        if fact.id in self._cut:
            notes.insert(0, "past the budget")
        if fact.topic and self.window.is_wide:
            notes.append(fact.topic.rpartition(TOPIC_JOINT)[2])
        return ", ".join(notes)

    def when_empty(self) -> list[Span]:
        return [
            ("\nNothing is remembered yet.\n\n", "heading"),
            ("/remember TEXT", "key"),
            (" adds a fact, which agents get at their next start.\n", ""),
            (self.window.keymap.key("import"), "key"),
            (" imports an agent's instruction files or its own memory, for you to review.", ""),
        ]

    def card_for(self, fact: Fact) -> Card:
        details = history.show(self.context, fact.id)
        self.evidence, fact = details.evidence, details.fact
        scope = fact_cards.scope_words(fact)
        rows = [
            fact_cards.text_row(fact, MOST_CHARACTERS),
            BLANK_ROW,
            row("Is", f"{fact.state} {fact.kind} for {scope}, trust {fact.trust}"),
            CardRow(
                "From", [(proposer(fact), ""), (f" · in {count(fact.uses, 'brief')}", "muted")]
            ),
        ]
        if fact.topic:
            rows.append(row("Topic", fact.topic))
        if fact.paths:
            rows.append(row("Paths", ", ".join(fact.paths)))
        if fact.id in self._cut:
            key = self.window.keymap.key
            how = f"{key('pin_fact')} pins it; in the editor ({key('edit_all')}), move it up."
            rows.append(row("Brief", f"It is past the budget. {how}"))
        checked = self._verdicts.get(fact.id)
        if checked:
            style = stale_facts.VERDICT_STYLES[checked.verdict]
            rows.append(CardRow("Check", [(checked.verdict, style), (f": {checked.reason}", "")]))
        rows += fact_cards.background_rows(details, self.window.keymap.key("evidence"))
        return Card(f"Fact {fact.id}", rows)

    async def do_brief(self) -> None:
        await self.window.read(
            "Brief", [row("", await to_thread(brief_report.report, self.context))]
        )

    async def do_project(self) -> None:
        here = self.window.context
        folders = await to_thread(remembering.projects_with_memory, here)
        choices = [Choice(folder, os.path.basename(folder), after=folder) for folder in folders]
        folder = await self.window.ask(Picker("Projects with facts", choices))
        if folder:
            self.window.memory_context = await to_thread(here.in_folder, folder)
            self._verdicts = {}
            await self.reload.now()

    async def do_edit_all(self) -> None:
        from edgar.usecases.dialogues.round_trip import edit_memory

        await self.show_outcome(run_dialogue(self.window, edit_memory))

    async def do_reword(self) -> None:
        fact = self.current
        if fact.status == "pending":
            await self.window.perform("review")
            return
        text = await ask_for_new_text(self.window, f"Fact {fact.id}", fact.text, "save")
        if text:
            await self.change(changing.reword, fact.id, text)

    async def do_forget(self) -> None:
        await self.change(changing.forget, self.current.id)

    async def do_pin_fact(self) -> None:
        await self.change(changing.unpin if self.current.pinned else changing.pin, self.current.id)

    async def do_restore_fact(self) -> None:
        if self.current.status not in ("rejected", "forgotten"):
            raise EdgarError(
                f"This fact is {self.current.status}, not rejected or forgotten.",
                f"{self.window.keymap.key('show_past')} shows or hides those.",
            )
        await self.change(changing.confirm, self.current.id)

    async def do_show_past(self) -> None:
        self._show_past = not self._show_past
        await self.reload.now()

    async def do_promote(self) -> None:
        fact = self.current
        # The value of each choice is the options for `promote`.
        choices = [Choice({}, "Trust it one step more", after=f"now {fact.trust}")]
        if fact.scope != "global":
            choices.append(Choice({"everywhere": True}, "Make it global"))
        other_kinds = [kind for kind in KINDS if kind != fact.kind]
        choices += [Choice({"kind": kind}, f"Change its kind to {kind}") for kind in other_kinds]
        options = await self.window.ask(Picker(f"Promote fact {fact.id}", choices))
        if options is not None:
            await self.change(changing.promote, fact.id, **options)

    async def do_check(self) -> None:
        verdicts = await to_thread(checking.check, self.context)
        self._verdicts = {verdict.fact.id: verdict for verdict in verdicts}
        await self.reload.now()
        hint = f"{self.window.keymap.key('sync')} corrects the stale."
        self.window.say(stale_facts.tally(verdicts, hint))

    async def do_sync(self) -> None:
        self._verdicts = {}
        await self.show_outcome(run_dialogue(self.window, stale_facts.correct_stale_facts))

    async def do_repair(self) -> None:
        from edgar.usecases.memory.repairing import repair

        plan = await to_thread(repair, self.context, dry_run=True)
        if not plan.mended:
            self.window.say(plan.message)
        elif await self.window.agrees("Repair that?", [row("", plan.message)]):
            await self.change(repair)

    async def do_purge(self) -> None:
        await self.show_outcome(run_dialogue(self.window, purge_fact, self.current.id))

    async def do_memory_status(self) -> None:
        from edgar.usecases.memory.status import status

        found = await to_thread(status, self.context)
        entries = await to_thread(
            history.log, self.context, since=parse_since("today"), limit=_MOST_LOG_ENTRIES
        )
        rows = [row(label or " ", text) for label, text in found.rows]
        if entries:
            rows += [BLANK_ROW, row("", "Today", "heading"), *map(_log_row, entries)]
        await self.window.read("Memory", rows)


def _log_row(entry: history.Entry) -> CardRow:
    facts = one_line("; ".join(mention(change.fact, 40) for change in entry.changes), 50)
    return CardRow("", fact_cards.log_spans(entry, facts))
