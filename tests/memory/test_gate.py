import os
from types import SimpleNamespace

import pytest

from edgar.agents.actor import not_a_person
from edgar.base.errors import EdgarError
from edgar.memory import gate, near, operation
from edgar.usecases.memory import adding, changing, editing, exporting, finding, history, purging
from edgar.usecases.memory.adding import Proposal, Quote, Removal
from edgar.usecases.memory.checking import mark_stale

TABS = "Use tabs for indentation in Python files"
SPACES = "Use spaces for indentation in Python files"


def test_a_persons_fact_is_active_and_says_when_agents_get_it(context, memory):
    added = adding.add(context, TABS)
    assert (added.fact.status, added.fact.provenance) == ("active", "person")
    assert "next start" in added.message
    assert memory.recall("tabs") == [TABS]


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_near_match_waits_and_names_what_it_would_replace(memory, everywhere):
    tabs = memory.add(TABS, everywhere=everywhere)
    spaces = memory.add(SPACES)
    assert (spaces.status, spaces.replaces) == ("pending", (tabs.id,))
    assert memory.texts() == [TABS]
    assert memory.recall("spaces") == []


def test_another_projects_fact_is_no_rival_and_cannot_be_reached(memory, project):
    other = project("blog").add(TABS)
    assert memory.add(SPACES).status == "active"
    assert memory.recall("tabs") == []
    with pytest.raises(EdgarError, match="no fact"):
        changing.forget(memory.context, other.id)


def test_a_near_match_is_found_among_many_that_share_its_words(context, memory, monkeypatch):
    monkeypatch.setattr(near, "FACTS_PER_TERM", 5)
    old = memory.add("Release builds are signed with the hardware key")
    noise = [Proposal(f"Release builds {os.urandom(30).hex(' ', 5)}") for _ in range(40)]
    for fact in adding.propose_batch(context, "import", noise).pending:
        changing.confirm(context, fact.id, keep_both=True)
    assert memory.add("Release builds are not signed with the hardware key").replaces == (old.id,)


def test_a_repeat_makes_no_second_fact(context, memory):
    first = memory.add(TABS)
    assert memory.add(f"  {TABS.upper()}. ").id == memory.propose(TABS).id == first.id
    assert len(history.log(context)) == 1


def test_repeating_with_global_widens_the_fact(memory, project):
    first = memory.add(TABS)
    assert memory.add(TABS, everywhere=True).id == first.id
    assert project("blog").recall("tabs") == [TABS]


@pytest.mark.parametrize("answer", [None, changing.reject, changing.forget])
def test_a_person_who_repeats_a_text_makes_it_theirs(context, memory, answer):
    proposed = memory.propose(TABS)
    if answer:
        answer(context, proposed.id)
    again = memory.add(TABS)
    assert (again.id, again.status, again.provenance) == (proposed.id, "active", "person")


def test_a_repeated_text_still_has_to_pass_the_gate(context, memory):
    changing.forget(context, memory.add(TABS).id)
    spaces = memory.add(SPACES)
    assert memory.add(TABS).replaces == (spaces.id,)


@pytest.mark.parametrize("answer", [changing.reject, changing.forget])
def test_no_means_no(context, memory, answer):
    answer(context, memory.propose(TABS).id)
    with pytest.raises(EdgarError, match="cannot be proposed again"):
        memory.propose(TABS.lower() + ".")
    assert memory.texts("pending") == []


def test_an_add_in_an_agents_shell_is_pending_and_says_why(cli):
    fact = cli.json("memory", "add", TABS, env={"CLAUDECODE": "1"})
    assert (fact["status"], fact["provenance"]) == ("pending", "claude")
    assert "CLAUDECODE" in fact["message"]


@pytest.mark.parametrize(
    "change",
    [
        *(
            lambda c, f=function: f(c, 1)
            for function in (
                changing.confirm,
                changing.reject,
                changing.forget,
                changing.pin,
                changing.unpin,
                changing.promote,
                purging.purge,
            )
        ),
        lambda c: changing.reword(c, 1, "other"),
        lambda c: changing.relink(c, "."),
        lambda c: exporting.restore(c, "file"),
        lambda c: adding.propose_batch(c, "import", [Proposal("other")]),
        history.undo,
        history.redo,
        editing.begin_edit,
        exporting.export_all,
        mark_stale,
    ],
)
def test_every_other_change_refuses_an_agent(context, memory, snapshot, change):
    memory.add(TABS)
    before = snapshot(context.home.data)
    with not_a_person("pi", "it is a test"), pytest.raises(EdgarError, match="Only a person"):
        change(context)
    assert snapshot(context.home.data) == before


def test_even_an_action_that_is_open_to_agents_cannot_activate_a_fact(context, memory):
    fact = memory.propose(TABS)
    with (
        not_a_person("pi", "it is a test"),
        pytest.raises(EdgarError, match="Only a person"),
        operation.changing(context, "propose") as proposing,
    ):
        proposing.change(fact.id, status="active")
    assert memory.texts() == []


def test_the_cap_is_per_session_and_counts_requests_but_not_retries(context, memory):
    active = memory.add(TABS)
    texts = [os.urandom(6).hex() for _ in range(gate.PROPOSALS_PER_SESSION)]
    for text in texts:
        memory.propose(text)
    assert memory.propose(texts[0]).status == "pending"
    with pytest.raises(EdgarError, match="limit"):
        memory.propose("one more")
    with not_a_person("codex", "", "s1"), pytest.raises(EdgarError, match="limit"):
        adding.request_forget(context, active.id)
    assert memory.propose("one more", session="s2").session == "s2"


def test_without_a_session_the_cap_lifts_as_the_queue_is_reviewed(context, memory, monkeypatch):
    monkeypatch.setattr(gate, "WAITING_WITHOUT_SESSION", 2)
    first = memory.propose("alpha", session=None)
    memory.propose("beta", session=None)
    with pytest.raises(EdgarError, match="limit"):
        memory.propose("gamma", session=None)
    changing.reject(context, first.id)
    assert memory.propose("gamma", session=None).status == "pending"


@pytest.mark.parametrize(("kind", "most"), [("fact", 2000), ("identity", 100_000)])
def test_length_limits(memory, kind, most):
    text = ("word " * most)[: most - 1] + "s"
    assert memory.add(text, kind=kind).text == text
    with pytest.raises(EdgarError, match=f"{most:,}"):
        memory.add(text + "s", kind=kind)


@pytest.mark.parametrize("text", ["", " \n", "\x1b[2J"])
def test_an_empty_fact_is_refused_before_any_file_is_made(context, memory, text):
    with pytest.raises(EdgarError, match="empty"):
        memory.add(text)
    assert not context.home.data.exists()


def test_text_is_stored_without_escapes_or_secrets(context, memory):
    secret = os.urandom(16).hex()
    fact = memory.add(f"\x1b]0;title\x07Deploy\ud83d with token = {secret[:9]}\x1b[0m{secret[9:]}")
    assert fact.text == "Deploy\ufffd with token = [redacted]"
    assert secret[9:].encode() not in (context.home.data / "memory.db").read_bytes()


@pytest.mark.parametrize("kind", ["tool_result", "attachment", "reply", "context"])
def test_only_typed_blocks_can_be_evidence(context, kind):
    block = SimpleNamespace(kind=kind, text=TABS)
    with pytest.raises(EdgarError, match="typed"):
        Quote(block, "abc", 1)
    with pytest.raises(TypeError):
        adding.add(context, TABS, evidence=[block])
    with pytest.raises(EdgarError, match="is text"):
        adding.add(context, block)


def test_quotes_are_not_shown_to_agents(context, memory, typed):
    fact = memory.add(TABS, evidence=[typed("between us: tabs")])
    with not_a_person("pi", ""):
        assert history.show(context, fact.id).evidence == []


def test_a_quote_must_be_verbatim():
    with pytest.raises(EdgarError, match="word for word"):
        Quote(SimpleNamespace(kind="typed", text=TABS), "abc", 1, SPACES)


def test_a_batch_lands_pending_as_one_operation_with_counts(context, memory, typed):
    a, b, c, no = memory.fill(4)
    changing.forget(context, no.id)
    items = [
        Proposal(TABS, "preference", True, "AGENTS.md", (typed("always tabs"),)),
        Proposal("Both in one", replaces=(a.id, b.id)),
        Removal(c.id, "outdated"),
        *map(Proposal, (TABS, a.text, no.text, "x" * 3000)),
    ]
    batch = adding.propose_batch(context, "learn", items)
    assert (len(batch.pending), batch.repeats, batch.banned, len(batch.refused)) == (3, 2, 1, 1)
    details = history.show(context, batch.pending[0].id)
    assert (details.fact.provenance, details.fact.source) == ("learn", "AGENTS.md")
    assert details.evidence == [("always tabs", "abc123", 4, "pi")]
    assert adding.propose_batch(context, "learn", items).operation is None

    history.undo(context)
    assert finding.pulse(context).pending == 0
    history.redo(context)
    changing.confirm(context, batch.pending[1].id)
    assert memory.texts() == [c.text, "Both in one"]


def test_the_pulse_follows_changes_but_not_reads(context, memory):
    from edgar.usecases.memory.brief import brief

    assert finding.pulse(context) == (0, 0)
    memory.add(TABS)
    before = finding.pulse(context)
    brief(context)
    assert finding.pulse(context) == before
    memory.propose("Deploy on Fridays")
    assert finding.pulse(context) == (before.revision + 1, 1)


@pytest.mark.parametrize(
    "hidden", ["\u200b", "\xad", "\u200d", "\U000e0068\U000e0069", "\U000e0101\ufe02"], ids=ascii
)
def test_a_fact_holds_nothing_that_a_reviewer_cannot_see(context, hidden):
    fact = adding.propose(context, f"Deploy on{hidden} Fridays").fact
    assert fact.text == "Deploy on Fridays"
    changing.forget(context, adding.add(context, fact.text).fact.id)
    with pytest.raises(EdgarError, match="cannot be proposed again"):
        adding.propose(context, f"Dep{hidden}loy on Fridays")


def test_scripts_and_emoji_keep_their_joiners(context):
    wales = "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"
    text = f"\u0645\u06cc\u200c\u0631\u0648\u0645 👩\u200d💻 ⚠\ufe0f 1\ufe0f\u20e3 {wales}"
    assert adding.add(context, text).fact.text == text
