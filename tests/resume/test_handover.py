"""Any history comes out in the shape that model APIs take."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from edgar.agents.carried import INTERRUPTED
from edgar.agents.handover import MAX_OUTPUT_CHARACTERS, Handover, Input, Response
from edgar.transcript.model import Block, Message, image, prompt, tool_call, tool_result
from tests.resume.sources import PICTURE


def typed(text):
    return prompt([Block("typed", text)], 0)


def response(*blocks):
    return Message("assistant", [Block("reply", b) if isinstance(b, str) else b for b in blocks])


def output(call_id, text):
    return Message("tool", [tool_result(call_id, text)])


def results(handover):
    steps = [step for step in handover.steps if isinstance(step, Response)]
    return [blocks[0].text for step in steps for blocks in step.results.values()]


IDS = st.sampled_from(["", "a", "b", "call_edgar_1", "x|y", "z" * 90])
ARGUMENTS = st.sampled_from([None, "patch", [1], {"a": 1}])
MESSAGES = st.one_of(
    st.builds(typed, st.just("words")),
    st.builds(response, st.just("words")),
    st.builds(response, st.builds(tool_call, IDS, st.text(max_size=80), ARGUMENTS)),
    st.builds(output, IDS, st.sampled_from(["", "output"])),
    st.builds(lambda: Message("user", [Block("command", "!ls")])),
)


@settings(database=None, deadline=None)
@given(st.lists(MESSAGES, min_size=1, max_size=12))
def test_every_call_has_one_result_under_a_plain_unique_id(messages):
    steps = Handover(messages).steps
    assert isinstance(steps[0], Input)
    assert not (isinstance(steps[-1], Response) and steps[-1].calls)
    calls = [call for step in steps if isinstance(step, Response) for call in step.calls]
    assert len({call.call_id for call in calls}) == len(calls)
    assert len(calls) == sum(m.blocks[0].kind == "tool_call" for m in messages)
    for call in calls:
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,40}", call.call_id)
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", call.name)
        assert isinstance(call.arguments, dict)
    for step in steps:
        if isinstance(step, Response):
            assert list(step.results) == [call.call_id for call in step.calls]
            assert all(blocks[0].text for blocks in step.results.values())


def test_an_id_that_is_used_again_keeps_its_own_results():
    call = tool_call("1", "Bash", {})
    handover = Handover(
        [
            *(typed("one"), response(call)),
            *(typed("two"), response(call, call), output("1", "first"), output("1", "second")),
        ]
    )
    assert results(handover) == [INTERRUPTED, "first", "second"]
    assert handover.notes == ["Marked as interrupted: 1 tool call without a result."]


def test_a_result_without_a_call_is_kept_as_text():
    handover = Handover([typed("go"), output("lost", "42 files"), response("done")])
    assert results(handover) == []
    assert "42 files" in handover.steps[1].blocks[0].text
    assert handover.notes == ["Carried as plain text: 1 tool result without a call."]


def test_huge_output_keeps_both_ends():
    text = "start" + "x" * MAX_OUTPUT_CHARACTERS + "end"
    handover = Handover([typed("go"), response(tool_call("1", "Bash", {})), output("1", text)])
    (cut,) = results(handover)
    assert cut.startswith("start") and cut.endswith("end") and len(cut) <= MAX_OUTPUT_CHARACTERS
    assert handover.notes[0].startswith("Cut in the middle: 1 tool result")


def test_pictures_go_by_their_content():
    pictures = [image("image/jpeg", PICTURE), image("image/png", ""), image("image/png", "é!")]
    handover = Handover([prompt([Block("typed", "see"), *pictures], 0), response("ok")])
    blocks = handover.steps[0].blocks
    assert [block.media_type for block in blocks if block.kind == "image"] == ["image/png"]
    assert handover.notes[0].startswith("Left out: 2 pictures")


def test_a_long_history_is_warned_of():
    assert not Handover([typed("word " * 100_000), response("ok")]).notes
    assert "unlikely to fit" in Handover([typed("word " * 200_000), response("ok")]).notes[0]
