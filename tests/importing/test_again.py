"""Importing a file that has changed, and importing beside other writers."""

import json
import sqlite3
from contextlib import closing

import pytest

from edgar.base import waiting
from edgar.base.errors import EdgarError
from edgar.memory import near, review
from edgar.memory.operation import changing
from edgar.memory.store import reading
from edgar.usecases.memory.adding import add
from edgar.usecases.memory.importing import import_path

RULES = ["Indent with tabs", "Ship on Mondays", "Prices are whole cents", "Lint before a commit"]


@pytest.fixture
def again(context, write):
    """Write a file and import it. Returns what it asks, as (old texts, new text)."""

    def again(*rules, name="AGENTS.md", path=None):
        write(f"shop/{name}", "".join(f"{r}\n" if r[0] == "#" else f"- {r}\n" for r in rules))
        pending = import_path(context, path or name).pending
        with reading(context) as store:
            items = [review.item_for(store, fact) for fact in pending]
        return [
            (i.fact.text, None) if i.request else (*(f.text for f in i.against), i.fact.text)
            for i in items
        ]

    return again


@pytest.fixture
def answer(context):
    """Say yes, or no, to all that waits. Returns the active texts, in order."""

    def answer(yes=True):
        with changing(context, "confirm") as operation:
            for id in operation.waiting():
                item = review.item_for(operation, operation.get(id))
                if not yes:
                    review.refuse(operation, item.fact)
                elif item.request:
                    review.forget(operation, id)
                else:
                    review.accept(operation, item.fact, item.against)
            return [fact.text for fact in operation.active_in_order()]

    return answer


def test_only_the_changes_are_proposed(again, answer):
    again(*RULES)
    answer()
    assert again(*reversed(RULES)) == []
    changed = ["Indent with spaces", "Answer briefly", "Ship on Mondays", "Lint before a commit"]
    assert again(*changed) == [
        ("Indent with tabs", "Indent with spaces"),
        ("Answer briefly",),
        ("Prices are whole cents", None),
    ]
    assert again(*changed) == []
    assert answer() == changed
    assert again(*changed) == []


def test_a_no_is_not_asked_again(again, answer):
    again(*RULES)
    answer()
    again("Indent with spaces", *RULES[2:])
    assert answer(yes=False) == RULES
    assert again("Indent with spaces", *RULES[2:]) == []


def test_a_file_can_go_back_to_an_earlier_wording(again, answer):
    for rule in ("Indent with tabs", "Indent with spaces", "Indent with tabs"):
        assert len(again(rule)) == 1
        assert answer() == [rule]


def test_what_still_waits_is_withdrawn(again, answer):
    again(*RULES)
    answer()
    again("Indent with spaces", *RULES[2:])
    assert again(*RULES) == []
    assert answer() == RULES
    assert again("Indent with spaces", *RULES[1:]) == [("Indent with tabs", "Indent with spaces")]


def test_a_rule_under_another_heading_is_a_replacement(again, answer):
    again("## Allowed", "Run the reset script")
    answer()
    assert again("## Off limits", "Run the reset script") == [
        ("Allowed: Run the reset script", "Off limits: Run the reset script")
    ]


def test_a_move_to_another_file_is_no_change_and_a_deleted_file_is(home, again, answer):
    again(*RULES)
    again("Use zod", name=".claude/rules/api.md")
    answer()
    assert again(RULES[0], name="CLAUDE.md") == again(*RULES[1:]) == []
    (home / "shop/.claude/rules/api.md").unlink()
    assert again(*RULES[1:], path=".") == [("Use zod", None)]


def test_one_files_rules_are_no_rivals_but_a_typed_one_is(context, again, answer):
    alike = ["Run the tests with pytest", "Run the tests with vitest", "Run the tests with jest"]
    again(*alike[:2])
    assert answer() == alike[:2]
    assert again(*alike) == [(alike[2],)]
    add(context, "Always deploy on Fridays")
    assert again(*alike, "Never deploy on Fridays") == [
        ("Always deploy on Fridays", "Never deploy on Fridays")
    ]


def test_others_can_write_while_an_import_compares(context, again, monkeypatch):
    add(context, "Answer briefly")
    neighbours, free = near.neighbours, []

    def probe(store, *arguments, **options):
        with closing(sqlite3.connect(context.home.data / "memory.db", timeout=0)) as db:
            free.append(db.execute("BEGIN EXCLUSIVE"))
        return neighbours(store, *arguments, **options)

    monkeypatch.setattr(near, "neighbours", probe)
    (context.cwd / "AGENTS.md").write_text("- Use tabs\n- Ship daily\n")
    assert len(import_path(context, "AGENTS.md").pending) == len(free) == 2


@pytest.fixture
def other_writer(context):
    add(context, "Answer briefly")
    with closing(sqlite3.connect(context.home.data / "memory.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        yield db


def test_a_wait_is_announced_and_has_an_end(context, other_writer, monkeypatch):
    monkeypatch.setattr(waiting, "seconds", 0.01)
    with pytest.raises(EdgarError, match="Another program has held"):
        add(context, "Use tabs")
    monkeypatch.setattr(waiting, "seconds", 60)
    monkeypatch.setattr(waiting, "announce", lambda _: other_writer.rollback())
    assert add(context, "Use tabs").result == "active"


def test_a_hook_gives_up_before_its_agent_does(context, other_writer, cli):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "/remember Use tabs"}
    reply = json.loads(cli("hook", "--agent", "claude", input=json.dumps(event)).stdout)
    assert "Not remembered" in reply["reason"] and "for 4 s" in reply["reason"]
