"""How much of a long session goes to the next agent, and what the two of them are told."""

import json
import re

import pytest

from edgar.base.errors import UsageError
from edgar.usecases import serving
from edgar.usecases.sessions import browsing
from edgar.usecases.sessions.resuming import Plan, prepare_resume
from tests.resume.sources import (
    assistant,
    attachment,
    long_work,
    turns,
    user,
    write_session,
)
from tests.transcripts import texts

WRITABLE = ("claude", "codex", "pi")


def resume(context, name, agent="pi", fit=None):
    return prepare_resume(context, name, agent, launching=False, fit=fit)


def written(context, new):
    return "\n".join(
        block.text for m in browsing.open_session(context, new.id)[1] for block in m.blocks
    )


def numbers(pattern, text):
    return [int(number) for number in re.findall(rf"{pattern} (\d+)\.", text)]


def test_what_fits_goes_whole_and_unremarked(context, home):
    new = resume(context, write_session(home, long_work(5)))
    assert (new.fit, new.notes) == ("whole", [])
    assert numbers("Middle", written(context, new)) == [1, 2, 3, 4, 5]
    assert "shortened" not in written(context, new)


@pytest.mark.parametrize("agent", WRITABLE)
def test_lean_keeps_every_request_and_final_reply(context, home, agent):
    source = write_session(home, long_work(25))
    new = resume(context, f"{source}@25", agent)
    text, every = written(context, new), list(range(1, 26))
    assert new.fit == "lean" and "The fullest form that fits is lean" in new.notes[0]
    assert texts(context, new.id, "typed") == texts(context, source, "typed")
    assert numbers("Answer", text) == numbers("Start", text) == numbers("End", text) == every
    assert numbers("Middle", text) == [25]


@pytest.mark.parametrize("agent", WRITABLE)
def test_the_last_turns_follow_an_outline_of_the_others(context, home, agent):
    source = write_session(home, long_work(5))
    new = resume(context, source, agent, "last:2")
    (outline,) = texts(context, new.id, "summary")
    assert numbers("Request", outline) == numbers("Answer", outline) == [1, 2, 3]
    assert texts(context, new.id, "typed") == ["Request 4.", "Request 5."]
    assert numbers("Middle", written(context, new)) == [4, 5]
    session = browsing.open_session(context, new.id)[0]
    assert (session.parent_id, session.parent_turn) == (source, 5)


def test_more_turns_than_there_are_is_whole(context, home):
    assert resume(context, write_session(home, turns("one", "two")), fit="last:9").fit == "whole"


def test_lean_drops_the_oldest_calls_when_shortening_is_not_enough(context, home):
    steer = attachment(type="queued_command", prompt="Typed while it ran")
    records = list(long_work(30, calls=40, output=600))
    records.insert(3, steer)
    new = resume(context, write_session(home, records))
    text = written(context, new)
    assert new.fit == "lean" and 100_000 < new.tokens <= 133_333
    assert numbers("Request", text) == numbers("Answer", text) == list(range(1, 31))
    assert "Typed while it ran" in text and "Start 1." not in text
    assert numbers("Start", text).count(30) == 40 and not texts(context, new.id, "context")[1:]


def test_where_lean_is_too_long_it_takes_the_most_turns_that_fit(context, home):
    source = write_session(home, long_work(40, output=100, reply=20_000))
    new = resume(context, source)
    assert new.fit.startswith("last:") and "Warning" not in " ".join(new.notes)
    one_more = resume(context, source, fit=f"last:{int(new.fit[5:]) + 1}")
    assert "may not fit" in one_more.notes[-1]


def test_one_huge_request_still_fits(context, home):
    huge = user(f"First words. {'word ' * 300_000} Last words.")
    new = resume(context, write_session(home, [huge, assistant("Read.")]))
    (request,) = texts(context, new.id, "typed")
    assert request.startswith("First words.") and request.endswith("Last words.")
    assert new.tokens <= 133_333 and "cut in the middle" in new.notes[-1]


def test_whole_is_whole_with_a_warning(context, home):
    new = resume(context, write_session(home, long_work(25)), fit="whole")
    assert len(numbers("Middle", written(context, new))) == 25
    assert "may not fit a 200,000-token" in new.notes[-1]


def test_an_agent_reopens_its_own_long_session_unless_a_fit_is_named(context, home):
    source = write_session(home, long_work(25))
    assert resume(context, source, None).id == resume(context, source, None, "whole").id == source
    assert resume(context, source, None, "lean").id != source


@pytest.mark.parametrize(
    ("agent", "files"),
    [
        ("claude", {".claude/settings.json": '{"model": "opus[1m]"}'}),
        ("codex", {".codex/config.toml": "model_context_window = 1000000"}),
        (
            "pi",
            {
                ".pi/agent/settings.json": '{"defaultProvider": "p", "defaultModel": "m"}',
                ".pi/agent/models.json": json.dumps(
                    {"providers": {"p": {"models": [{"id": "m", "contextWindow": 1_000_000}]}}}
                ),
            },
        ),
    ],
)
def test_the_window_is_that_of_the_agents_settings(context, home, agent, files):
    source = write_session(home, long_work(25))
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    assert resume(context, f"{source}@25", agent).fit == "whole"


def test_a_large_window_still_limits_the_number_of_items(context, home):
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text("model_context_window = 9000000")
    new = resume(context, write_session(home, long_work(6, calls=1000, output=0)), "codex")
    assert 14_000 < new.path.read_text().count('"response_item"') < 16_384


def test_the_model_can_follow_the_notice_to_what_was_cut(context, home):
    text = written(
        context, resume(context, write_session(home, long_work(3, output=6000)), fit="lean")
    )
    session = re.search(r'The original is session "(.+?)".*read_session', text)[1]
    message = int(re.search(r"characters of message (\d+) left out", text)[1])
    assert "Middle 1." not in text + serving.session_page(context, session, message)
    assert "Middle 1." in serving.session_page(context, session, message, whole_output=True)


def test_the_model_is_told_of_one_huge_output(context, home):
    new = resume(context, write_session(home, long_work(1, output=150_000)))
    assert new.fit == "whole" and "read_session" in written(context, new)


def test_a_private_session_is_not_named_to_the_model(context, home, cli):
    source = write_session(home, long_work(3))
    cli("mark", source, "--private")
    text = written(context, resume(context, source, fit="lean"))
    assert "was shortened" in text and source not in text and "read_session" not in text


def test_each_size_on_offer_is_the_size_that_is_written(context, home):
    source = write_session(home, long_work(25))
    sizes = Plan(context, source, "pi", launching=False).sizes()
    assert [(str(size.fit), size.fits, size.is_default) for size in sizes] == [
        *(("whole", False, False), ("lean", True, True), ("last:9", True, False)),
        *(("last:3", True, False), ("last:1", True, False)),
    ]
    for size in sizes:
        assert resume(context, source, fit=str(size.fit)).tokens == size.tokens


@pytest.mark.parametrize(
    "fit", ["", "slim", "last", "last:0", "last:-1", "last:2.5", "last:" + "9" * 5000]
)
def test_a_fit_that_is_not_one(context, home, fit):
    with pytest.raises(UsageError, match="is not a fit"):
        resume(context, write_session(home, turns("one")), fit=fit)


def test_the_command_says_which_fit_it_took(home, cli):
    source = write_session(home, long_work(25))
    result = cli("resume", source, "--in", "codex", "--json")
    assert json.loads(result.stdout)["fit"] == "lean" and "that fits is lean" in result.stderr
    assert cli.json("resume", source, "--in", "codex", "--fit", " Last:03")["fit"] == "last:3"
    cli("resume", source, "--fit", "half", "--print", code=2)


def test_each_vendor_counts_its_own_tokens(context, home):
    source = write_session(home, long_work(3))
    in_codex, in_claude = (resume(context, f"{source}@3", agent) for agent in ("codex", "claude"))
    assert (round(in_codex.tokens, -3), round(in_claude.tokens, -3)) == (30_000, 40_000)
