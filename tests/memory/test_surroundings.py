"""A pending fact is shown with its file's lines, or with its turn."""

from pathlib import Path

from edgar.memory.anchors import anchor_of
from edgar.usecases.memory import adding, reviewing
from edgar.usecases.memory.adding import Proposal
from edgar.usecases.memory.learn import learn
from edgar.usecases.memory.surroundings import surroundings_of
from tests.transcripts import Transcript, secret


def around(context):
    [waiting] = reviewing.grouped_queue(context)
    return surroundings_of(context, reviewing.review_item(context, waiting.fact.id))


def import_line(context, line):
    adding.propose_batch(
        context, "import", [Proposal(line, source="A.md:1", anchor=anchor_of([line]))]
    )


def test_lines_are_found_where_they_have_moved(context):
    import_line(context, "Cats purr")
    Path("A.md").write_text("far\nnear\n# Pets\n\nCats  purr\nnext\n")
    lines = [(line.number, line.of_fact) for line in around(context).lines]
    assert lines == [(2, False), (3, False), (5, True), (6, False)]
    Path("A.md").write_text("Dogs bark\n")
    assert around(context).problem == "A.md no longer has these lines."
    Path("A.md").unlink()
    assert around(context).problem == "A.md is no longer there."


def test_secrets_near_a_fact_are_redacted_even_if_they_start_out_of_view(context):
    import_line(context, "Cats purr")
    body, token = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7", secret()
    begin, end = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
    Path("A.md").write_text("\n".join([begin, body, body, body, end, "Cats purr", f"Use {token}"]))
    shown = "\n".join(line.text for line in around(context).lines)
    assert "Cats purr\nUse [redacted]" in shown and body not in shown


def test_a_learned_fact_has_its_turn(context):
    Transcript().turns("one").prompt("The build is red. From now on, always use tabs.").reply(
        "Done"
    )
    learn(context)
    turn = around(context).turn
    assert (turn.number, turn.reply) == (2, "Done")
    assert turn.request.startswith("The build is red.")


def test_an_agents_proposal_has_the_turn_in_which_it_was_made(context, memory):
    memory.propose("Cats purr", session=Transcript().turns("one", "two").id)
    assert around(context).turn.reply == "answer two"
