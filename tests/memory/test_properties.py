import tempfile
from contextlib import nullcontext, suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from edgar.agents.actor import not_a_person
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.memory import buffer, index, rendering
from edgar.memory.boundary import clean
from edgar.memory.digests import normalised
from edgar.memory.model import Fact
from edgar.memory.store import reading
from edgar.usecases.memory import adding, changing, editing, finding, history, reviewing

SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
TEXTS = ["indent with tabs", "Indent with tabs.", "indent with spaces", "ship daily", "cache redis"]
texts, numbers = st.sampled_from(TEXTS), st.integers(0, 7)
CHANGES = [changing.confirm, changing.reject, changing.forget, changing.pin, changing.promote]


class Memory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.context = Context(tempfile.mkdtemp())

    def facts(self, status="all"):
        return finding.list_facts(self.context, [status])

    def pick(self, number):
        return 1 + number % (len(self.facts()) or 1)

    @rule(text=texts, everywhere=st.booleans(), person=st.booleans())
    def add(self, text, everywhere, person):
        before = self.facts("active")
        with suppress(EdgarError), nullcontext() if person else not_a_person("pi", ""):
            adding.add(self.context, text, everywhere=everywhere)
        assert person or self.facts("active") == before

    @rule(text=texts, number=numbers)
    def others_try_everything(self, text, number):
        before, id = [fact.id for fact in self.facts("active")], self.pick(number)
        adding.propose_batch(self.context, "learn", [adding.Proposal(text, replaces=(id,))])
        for attempt in (*CHANGES, adding.request_forget):
            with suppress(EdgarError), not_a_person("pi", ""):
                attempt(self.context, id)
        assert [fact.id for fact in self.facts("active")] == before

    @rule(change=st.sampled_from(CHANGES), number=numbers)
    def change(self, change, number):
        with suppress(EdgarError):
            change(self.context, self.pick(number))

    @rule(number=numbers, decision=st.sampled_from(["yes", "no", "both"]), text=st.none() | texts)
    def review(self, number, decision, text):
        if item := reviewing.review_item(self.context, self.pick(number)):
            with suppress(EdgarError):
                reviewing.decide(self.context, item, decision, text)

    @rule(lines=st.lists(st.tuples(st.sampled_from(buffer.SCOPES), texts), max_size=3))
    def edit(self, lines):
        draft = editing.begin_edit(self.context)
        tags = [f"[{id}] " for id in draft.shown] + [""] * 3
        rows = [
            f"## {scope}\n- {tag}{text}\n" for (scope, text), tag in zip(lines, tags, strict=False)
        ]
        draft.path.write_text("".join(rows))
        editing.apply_edit(self.context, editing.plan_edit(draft))
        with reading(self.context) as store:
            stored = {normalised(f.text) for f in store.facts("active", "pending")}
            assert stored >= {normalised(text) for _, text in lines}

    @rule(stay_undone=st.booleans())
    def undo_then_redo_is_the_identity(self, stay_undone):
        before = self.facts()
        try:
            history.undo(self.context)
        except EdgarError:
            assert self.facts() == before
            return
        if not stay_undone:
            history.redo(self.context)
            assert self.facts() == before

    @invariant()
    def exactly_the_active_facts_are_recalled(self):
        recalled = finding.recall(self.context, " ".join(TEXTS), limit=100)
        assert sorted(recalled) == self.facts("active")

    @invariant()
    def no_scope_has_a_text_twice_and_the_index_is_whole(self):
        with reading(self.context) as store:
            keys = [(fact.scope, normalised(fact.text)) for fact in store.facts("active")]
            assert len(keys) == len(set(keys))
            assert index.is_sound(store.db)


def test_memory_keeps_its_rules_in_any_order_of_events():
    run_state_machine_as_test(
        Memory, settings=settings(SEEDED, max_examples=25, stateful_step_count=20)
    )


MARKS = ["\n", " ", "\t", "|", "- ", "* ", "[1]", "[2] ", "## global", "<!--", "-->", "\\", "a"]
MARKS += ["\n- b", "\n  1. c", "### t", "<!-- path: d -->"]
fact_texts = (
    st.lists(st.sampled_from(MARKS) | st.text(max_size=4)).map("".join).map(clean).filter(bool)
)


@settings(SEEDED, max_examples=600)
@given(st.lists(st.tuples(fact_texts, st.integers(0, 1)), max_size=4))
def test_render_then_parse_is_the_identity(drawn):
    blank = Fact._make([None] * len(Fact._fields))._replace(topic="", paths=())
    facts = [blank._replace(id=id, text=t, project=p) for id, (t, p) in enumerate(drawn, 1)]
    lines, problems = buffer.parse(rendering.render(facts), {fact.id: fact.text for fact in facts})
    assert problems == []
    assert sorted((n.id, n.scope, n.text) for n in lines) == [
        (f.id, f.scope, f.text) for f in facts
    ]
