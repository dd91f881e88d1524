import pytest

from edgar.agents.actor import not_a_person
from edgar.base.errors import EdgarError
from edgar.memory.review import word_diff
from edgar.usecases.memory import adding, changing, history, reviewing
from edgar.usecases.memory.adding import Proposal


def answer(child, *answers):
    """Answer each question once it is asked. Returns what was printed at the end."""
    for keys in answers:
        child.expect_exact("[y/N]")
        child.send(keys)
        child.expect_exact("\x1b[?2004l")  # The prompt has let go of the terminal.
    rest = child.read()
    child.close()
    assert child.exitstatus == 0, rest
    return rest


def test_each_answer_at_the_gate(memory, terminal):
    facts = [memory.propose(word) for word in ("alpha", "beta", "gamma", "delta", "omega", "zeta")]
    end = answer(terminal("review"), "yep\r", "b\r", "y\r", "n\r", "\r", "s\r", "YES\r", "q\r")
    statuses = [memory.get(fact).status for fact in facts]
    assert statuses == ["active", "rejected", "rejected", "pending", "active", "pending"]
    assert "2 accepted, 2 rejected, 2 still pending" in end


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_leaving_keeps_the_rest_pending_even_with_yes(memory, terminal, key):
    memory.propose("alpha")
    answer(terminal("review", "--yes"), key)
    assert memory.texts("pending") == ["alpha"]


def test_the_gate_shows_who_and_the_diff_and_can_keep_both(memory, terminal):
    old = memory.add("Deploy on Fridays")
    memory.propose("Deploy on Mondays", session="0199-abc", replaces=old.id)
    child = terminal("review")
    for shown in ("by codex, session 0199-abc", "[-Fridays-]", "{+Mondays+}"):
        child.expect_exact(shown)
    answer(child, "b\r")
    assert memory.texts() == ["Deploy on Fridays", "Deploy on Mondays"]


def test_editing_at_the_gate_keeps_the_persons_words(memory, terminal):
    old = memory.add("Deploy on Fridays")
    proposed = memory.propose("Deploy on Mondays", replaces=old.id)
    child = terminal("review")
    child.expect_exact("[y/N]")
    child.send("e\r")
    child.expect_exact("Ctrl-C goes back")
    child.expect_exact("Mondays")
    child.send(" only\r")
    answer(child)
    assert memory.texts() == ["Deploy on Mondays only"]
    assert memory.get(proposed).text == "Deploy on Mondays"
    history.undo(memory.context)
    assert (memory.texts(), memory.texts("pending")) == ([old.text], [proposed.text])


def test_a_filtered_batch_is_shown_and_then_taken(context, memory, terminal):
    items = [Proposal("alpha", source="a/CLAUDE.md"), Proposal("beta", source="b/CLAUDE.md")]
    adding.propose_batch(context, "import", [*items, Proposal("gamma", source="AGENTS.md")])
    answer(terminal("review", "--from", "claude.md", "--take-all", "--yes"), "\r")
    assert memory.texts() == []
    child = terminal("review", "--from", "claude.md", "--take-all")
    child.expect("alpha.*beta")
    answer(child, "y\r")
    assert (memory.texts(), memory.texts("pending")) == (["alpha", "beta"], ["gamma"])
    history.undo(context)
    assert memory.texts() == []


def test_without_a_terminal_all_stay_pending(cli, memory):
    memory.propose("alpha")
    assert "needs a terminal" in cli("memory", "review", "--take-all", "-y", input="y\n").stderr
    assert memory.texts("pending") == ["alpha"]


def test_the_second_rival_is_shown_against_the_first(context, memory):
    old = memory.add("Deploy on Fridays")
    first, second = (memory.propose(t, replaces=old.id) for t in ("Ship daily", "Never release"))
    seen_too_early = reviewing.review_item(context, second.id)
    reviewing.decide(context, reviewing.review_item(context, first.id), "yes")
    with pytest.raises(reviewing.Outdated):
        reviewing.decide(context, seen_too_early, "yes")
    item = reviewing.review_item(context, second.id)
    assert [fact.id for fact in item.against] == [first.id]
    reviewing.decide(context, item, "yes")
    assert memory.texts() == ["Never release"]


def test_rivals_with_no_common_ancestor_meet_too(context, memory):
    first, second = (memory.propose(f"Indent Python files with {w}") for w in ("tabs", "spaces"))
    changing.confirm(context, first.id)
    assert [fact.id for fact in reviewing.review_item(context, second.id).against] == [first.id]
    assert first.text in changing.confirm(context, second.id).message


def test_what_would_replace_or_forget_is_never_decided_with_others(context, memory, terminal):
    old, doomed = memory.add("Deploy on Fridays"), memory.add("Cats purr")
    memory.propose("Ship daily", replaces=old.id)
    memory.propose("Logs go to Loki")
    with not_a_person("claude", "", "s9"):
        adding.request_forget(context, doomed.id)
    assert "2 proposals would replace" in answer(terminal("review", "--take-all"), "y\r")
    queue = reviewing.grouped_queue(context)
    reviewing.decide_together(context, [reviewing.Answer(waiting, True) for waiting in queue])
    assert memory.texts() == [old.text, doomed.text, "Logs go to Loki"]


def test_rivals_that_are_kept_together_are_named(context, memory):
    for word in ("tabs", "spaces"):
        memory.propose(f"Indent Python files with {word}")
    answers = [reviewing.Answer(waiting, True) for waiting in reviewing.grouped_queue(context)]
    assert reviewing.decide_together(context, answers).message.count("is much like") == 1


def test_an_answer_is_taken_back_and_asked_again(memory, terminal):
    for word in ("alpha", "beta"):
        memory.propose(word)
    end = answer(terminal("review"), "n\r", "u\r", "y\r", "q\r")
    assert (memory.texts(), memory.texts("pending")) == (["alpha"], ["beta"])
    assert "1 accepted, 0 rejected" in end


def test_undo_in_a_review_leaves_another_terminals_change_alone(context, memory):
    fact = memory.propose("alpha")
    changing.reject(context, fact.id)
    memory.add("beta")
    with pytest.raises(EdgarError, match="changed since"):
        reviewing.take_back(context, {fact.id})
    assert memory.texts() == ["beta"]


def test_some_of_a_group_are_rejected_and_the_rest_kept(context, memory, terminal):
    topics = {"alpha": "A", "beta": "B", "gamma": "A", "delta": "A", "omega": "A"}
    adding.propose_batch(context, "import", [Proposal(t, topic=topics[t]) for t in topics])
    child = terminal("review")
    child.expect_exact("[y/N]")
    child.send("g\r")
    for facts, keys in ((4, "y 2\r"), (4, "n 3-4\r"), (2, "y\r")):
        child.expect_exact("Numbers pick")
        child.expect_exact(f"these {facts} facts? [y/n]")
        child.send(keys)
    answer(child, "q\r")
    assert (memory.texts(), memory.texts("rejected")) == (["alpha", "omega"], ["gamma", "delta"])


def test_a_request_to_forget_waits_and_a_no_is_final(context, memory):
    keep, drop = memory.fill(2)
    with not_a_person("claude", "", "s9"):
        for fact in (keep, drop, drop):
            adding.request_forget(context, fact.id, "outdated")
    assert len(memory.texts()) == len(reviewing.review_queue(context)) == 2
    item = reviewing.review_item(context, keep.id)
    assert (item.origin.session, item.request.reason) == ("s9", "outdated")
    reviewing.decide(context, item, "no")
    reviewing.decide(context, reviewing.review_item(context, drop.id), "yes")
    assert (memory.texts(), reviewing.review_queue(context)) == ([keep.text], [])
    with not_a_person("claude", ""), pytest.raises(EdgarError, match="chosen to keep"):
        adding.request_forget(context, keep.id)


def test_the_word_diff_joins_neighbouring_changes_and_splits_cjk():
    assert word_diff("use two tabs here", "use four spaces here") == [
        ("same", "use "),
        ("removed", "two tabs"),
        ("added", "four spaces"),
        ("same", " here"),
    ]
    assert word_diff("用空格", "用制表") == [("same", "用"), ("removed", "空格"), ("added", "制表")]
