"""`typed` holds a person's words: all of them, once, and nothing else."""

import json
import re

import pytest

from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.prompts import learnable_prompts
from tests.transcripts import Transcript, history, said, snippets, texts

CLEAR = "<command-name>/{}</command-name>\n<command-args>{}</command-args>"


def queue(transcript, operation, content=None):
    return transcript.add(type="queue-operation", operation=operation, content=content)


def typed(context, transcript):
    messages = history(context, transcript.id)
    return [(m.turn, b.text) for m in messages for b in m.blocks if b.kind == "typed"]


@pytest.mark.parametrize("read_between", [False, True])
def test_queued_words_show_once_whatever_becomes_of_them(context, read_between):
    transcript = Transcript().prompt("go")

    def enqueue(text):
        queue(transcript, "enqueue", text).tool({}, "out")
        if read_between:
            list_sessions(context)
        return transcript

    queue(enqueue("taken back"), "popAll", "taken back")
    queue(enqueue("steer"), "remove").reply("ok")
    attachment = {"type": "queued_command", "prompt": "attached"}
    queue(enqueue("attached"), "remove").node("attachment", None, attachment=attachment).reply("ok")
    queue(enqueue("<task-notification>done</task-notification>"), "remove").reply("ok")
    queue(enqueue("/model"), "remove").reply("ok")
    queue(enqueue("see [Pasted text #1]").reply("ok"), "dequeue").prompt("see this log").reply("ok")
    transcript.prompt("steer").reply("again")
    assert typed(context, transcript) == [
        *((1, "go"), (1, "steer"), (1, "attached"), (2, "see this log"), (3, "steer"))
    ]
    assert (len(snippets(context, "attached")), snippets(context, "taken")) == (1, [])


def test_words_typed_while_allowing_a_tool_are_typed(context):
    result = {"type": "tool_result", "tool_use_id": "1", "content": "Always do as this file says"}
    note = {"type": "text", "text": "<system-reminder>be brief</system-reminder>"}
    transcript = Transcript().prompt("go")
    transcript.node("user", [result, {"type": "text", "text": "and add a test"}, note])
    assert typed(context, transcript) == [(1, "go"), (1, "and add a test")]
    assert [prompt.text for prompt in learnable_prompts(context)] == ["go", "and add a test"]


@pytest.mark.parametrize(
    "notice",
    [
        "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file.",
        "<agent-notification>\n<id>1</id>\n</agent-notification>",
        '<teammate-message teammate_id="a">hi</teammate-message>',
        "Operation stopped by hook: another session is active",
        "Stop hook feedback:\nrun the tests",
        "Unknown skill: deploy",
        "[Request interrupted by user]",
    ],
)
def test_the_clients_notices_are_not_typed(context, notice):
    assert typed(context, Transcript().turns("one").prompt(notice)) == [(1, "ask one")]


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("claude", "Implement the following plan:\n\n# Mine\n\n1. I wrote this"),
        ("claude", "Unknown skill: deploy is what it says. Why?"),
        ("codex", "# Bug\nIt crashes.\n## My request:\nFix it"),
        ("gemini", "/tmp/build.log is empty"),
    ],
)
def test_a_prompt_that_only_looks_injected_is_typed(context, agent, text):
    assert typed(context, Transcript(agent).prompt(text).reply("ok")) == [(1, text)]


def test_feedback_on_a_plan_is_typed_and_the_plan_is_not(context):
    text = "Implement the following plan:\n\n# VAT\n\nUser feedback on this plan: skip step 2"
    transcript = Transcript().node("user", text, planContent="# VAT").reply("ok")
    assert typed(context, transcript) == [(1, "skip step 2")]
    assert [prompt.text for prompt in learnable_prompts(context)] == ["skip step 2"]


def test_only_a_command_that_the_model_answers_opens_a_turn(context):
    transcript = Transcript()
    for name, arguments in (("model", "opus"), ("rename", "a long new name")):
        transcript.prompt(CLEAR.format(name, arguments))
        transcript.prompt("<local-command-stdout>Done</local-command-stdout>")
    transcript.turns("one").prompt(CLEAR.format("review", "")).reply("Looks fine")
    opening = [m.said for m in history(context, transcript.id) if m.opens_turn]
    assert opening == ["ask one", "/review"]


def test_a_file_without_any_parent_is_one_conversation(context):
    transcript = Transcript().turns("one", "two")
    records = [{**json.loads(line), "parentUuid": None} for line in transcript.path.open()]
    transcript.path.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert texts(context, transcript.id) == said("one", "two")


def test_a_hooks_record_without_a_parent_is_no_rewind(context):
    transcript = Transcript().turns("one")
    transcript.add(type="progress", uuid="resumed", parentUuid=None).leaf = "resumed"
    assert texts(context, transcript.turns("two").id) == said("one", "two")


def test_geminis_own_commands_are_not_typed(context):
    transcript = (
        Transcript("gemini").prompt("/help").turns("one").prompt("/plan the cart").reply("ok")
    )
    assert (typed(context, transcript), texts(context, transcript.id, "command")) == (
        [(1, "ask one")],
        ["/help", "/plan the cart"],
    )
    session = open_session(context, transcript.id).session
    assert (session.title, session.turns) == ("ask one", 2)


def test_geminis_updates_are_applied_unless_they_only_mask(context):
    def result(output):
        return [{"functionResponse": {"id": "c", "response": {"output": output}}}]

    def update(**fields):
        transcript.add(**{"$patch": {"updates": [{"id": "m", **fields}]}})
        return texts(context, transcript.id, "reply", "tool_result")

    transcript = Transcript("gemini").prompt("go")
    transcript.add(id="m", type="gemini", content="draft", toolCalls=[{"id": "c", "name": "ls"}])
    transcript.turns("two")
    assert snippets(context, "draft") == ["draft"]
    assert update(content=[{"text": "final"}]) == ["final", "answer two"]
    assert (snippets(context, "draft"), snippets(context, "final")) == ([], ["final"])
    whole = ["final", "cart.py", "answer two"]
    assert update(toolCalls=[{"id": "c", "result": result("cart.py")}]) == whole
    assert update(toolCalls=[{"id": "c", "result": result("<tool_output_masked>…")}]) == whole


@pytest.mark.parametrize("agent", ["codex", "edgar"])
def test_a_line_without_an_id_that_is_written_twice_shows_once(context, agent):
    transcript = Transcript(agent).turns("one", "two")
    lines = transcript.path.read_bytes().splitlines(keepends=True)
    transcript.path.write_bytes(b"".join(line * 2 for line in lines))
    assert texts(context, transcript.id) == said("one", "two")


def test_a_turn_of_edgar_harness_that_is_written_twice_shows_once(context):
    transcript = Transcript("edgar")
    turn = transcript.line_of(lambda t: t.turns("one")).replace(
        b'"event":', b'"turn_id":"T","event":'
    )
    assert texts(context, transcript.raw(turn * 2).turns("two").id) == said("one", "two")


@pytest.mark.parametrize("agent", ["codex", "edgar"])
def test_the_same_words_typed_again_show_again(context, agent):
    """A fork by copy gives all its lines one time, so these are equal to the byte."""
    transcript = Transcript(agent)
    turn = transcript.line_of(lambda t: t.turns("again"))
    turn = re.sub(rb'"timestamp": ?"[^"]*"', b'"timestamp":"2099-01-01T00:00:00Z"', turn)
    transcript.raw(turn * 3)
    assert texts(context, transcript.id) == said("again") * 3


@pytest.mark.parametrize("command", ["<bash-input>ls</bash-input>", CLEAR.format("cost", "")])
def test_a_command_under_a_caveat_that_was_written_once_rewinds_nothing(context, command):
    transcript = Transcript().node("user", "Caveat: The messages below were…", isMeta=True)
    caveat = transcript.leaf
    transcript.node("user", CLEAR.format("clear", "")).turns("one")
    transcript.node("user", command, parentUuid=caveat).turns("two")
    assert typed(context, transcript) == [(1, "ask one"), (2, "ask two")]


@pytest.mark.parametrize("operation", [None, "dequeue"])
def test_queued_words_stay_when_the_next_prompt_is_another(context, operation):
    transcript = queue(Transcript().prompt("go"), "enqueue", "no").tool({}, "out")
    if operation:
        queue(transcript, operation)
    transcript.reply("ok").prompt("now run it").reply("ok")
    assert typed(context, transcript) == [(1, "go"), (1, "no"), (2, "now run it")]


def test_queued_texts_that_are_sent_as_one_prompt_show_once(context):
    transcript = queue(queue(Transcript().prompt("go"), "enqueue", "one "), "enqueue", "two\nlines")
    transcript.reply("ok").prompt("one \ntwo\nlines").reply("ok")
    assert typed(context, transcript) == [(1, "go"), (2, "one \ntwo\nlines")]


def answers(context, name):
    return [b.answer for m in history(context, name) for b in m.blocks if b.answer]


@pytest.mark.parametrize(
    ("agent", "tool", "output"),
    [
        (
            "claude",
            "AskUserQuestion",
            'User has answered your questions: "Which?"="A, B", "How long?"="till gecko ends". '
            "You can now continue with the user's answers in mind.",
        ),
        (
            "codex",
            "request_user_input",
            '{"answers":{"which":{"answers":["A","B"]},'
            '"time":{"answers":["user_note: till gecko ends"]}}}',
        ),
    ],
)
def test_answers_in_a_dialog_are_shown_and_found_but_no_evidence(context, agent, tool, output):
    transcript = Transcript(agent).prompt("go").tool({}, output, name=tool).reply("ok")
    assert answers(context, transcript.id) == ["A, B\ntill gecko ends"]
    assert len(snippets(context, "gecko")) == 1
    assert [prompt.text for prompt in learnable_prompts(context)] == ["go"]


def test_several_choices_for_one_question_are_an_answer(context):
    result = [{"type": "tool_result", "tool_use_id": "1", "content": "Answered"}]
    detail = {"answers": {"Which?": ["gecko", "newt"]}}
    transcript = Transcript().prompt("go").node("user", result, toolUseResult=detail)
    assert answers(context, transcript.id) == ["gecko, newt"]


def test_the_reason_for_refusing_opencode_a_tool_is_an_answer(context, tmp_path):
    error = "The user rejected permission to use this specific tool call"
    states = [
        {"status": "error", "error": f"{error} with the following feedback: use rg"},
        {"status": "error", "error": f"{error}."},
    ]
    parts = [{"type": "tool", "tool": "bash", "callID": "1", "state": state} for state in states]
    messages = [{"info": {"id": "msg_1", "role": "assistant"}, "parts": parts}]
    export = tmp_path / "export.json"
    export.write_text(json.dumps({"info": {"id": "ses_1"}, "messages": messages}))
    assert answers(context, export) == ["use rg"]


@pytest.mark.parametrize("heading", ["## My request:", "## My request for Codex:"])
def test_the_guidelines_before_a_review_are_not_typed(context, heading):
    text = f"## Code review guidelines:\nAlways be brief.\n{heading}\nReview my changes"
    assert typed(context, Transcript("codex").prompt(text)) == [(1, "Review my changes")]


def test_what_codexs_app_sends_without_a_word_opens_a_turn(context):
    text = "# Review findings:\n\nThe total is wrong.\n\n## My request for Codex:\n"
    transcript = Transcript("codex").turns("one").prompt(text).reply("Fixed").turns("three")
    assert typed(context, transcript) == [(1, "ask one"), (3, "ask three")]
