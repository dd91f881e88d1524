"""Record shapes of single agents that are easy to misread."""

import json

import pytest

from edgar.usecases.sessions.browsing import list_sessions, open_session
from tests.archives import zstd
from tests.transcripts import (
    JSONL_AGENTS,
    Transcript,
    history,
    install_samples,
    line,
    said,
    snippets,
    texts,
)


def item(transcript, role, *parts):
    content = [{"type": "text", "text": text} for text in parts]
    return transcript.add(
        type="response_item", payload={"type": "message", "role": role, "content": content}
    )


def test_codex_pairs_events_and_items_in_any_order(context):
    transcript = item(Transcript("codex"), "user", "go").prompt("go").reply("a").reply("b")
    item(item(transcript, "assistant", "a"), "assistant", "b").reply("c").tool({}, "out")
    item(item(transcript, "assistant", "c").reply("d").reply("e"), "assistant", "d", "e").reply("a")
    assert texts(context, transcript.id) == ["go", *"abcdea"]


def test_a_codex_item_is_typed_only_with_its_event_or_damage_in_its_place(context):
    transcript = item(Transcript("codex").turns("one"), "user", "injected").reply("noted")
    item(transcript, "user", "ask two").raw(b'{"type":"event_msg","payl\n').reply("answer two")
    assert texts(context, transcript.id) == [*said("one"), "noted", *said("two")]


def test_numbered_codex_records_show_once(context, home):
    install_samples("codex")
    before = texts(context, "01a2ab16")
    (path,) = home.glob(".codex/sessions/*/*/*/*01a2ab16*")
    path.write_bytes(path.read_bytes() * 2)
    assert texts(context, "01a2ab16") == before


def test_claude_goes_by_a_named_leaf_only_on_another_branch(context):
    transcript = Transcript().turns("one", "old")
    old_leaf = transcript.leaf
    transcript.rewind().prompt("new").tool({}, "out")
    fork_point = transcript.leaf
    side = transcript.node("user", "aside", isMeta=True).leaf
    transcript.leaf = fork_point
    transcript.turns("later").add(type="last-prompt", leafUuid=side)
    assert texts(context, transcript.id) == [*said("one"), "new", *said("later")]
    assert texts(context, transcript.add(type="last-prompt", leafUuid=old_leaf).id) == said(
        "one", "old"
    )


def test_what_claude_injects_is_not_typed(context):
    reminder = "<system-reminder>be brief</system-reminder>"
    transcript = Transcript().prompt(f"{reminder}\nfix <b>it</b>\n{reminder}")
    transcript.prompt("This session is being continued from a previous conversation, of carts.")
    assert texts(context, transcript.id) == ["fix <b>it</b>"]


def test_a_stub_with_the_same_id_hides_no_session(context):
    transcript = Transcript().turns("one").age()
    stub = transcript.path.parent.with_name("other") / transcript.path.name
    stub.parent.mkdir()
    stub.write_bytes(line({"type": "custom-title", "customTitle": "x"}))
    assert texts(context, transcript.id) == said("one")


def test_hundreds_of_parallel_calls_find_their_results(context):
    transcript = Transcript().prompt("go")
    for role, kind, field in (
        ("assistant", "tool_use", "id"),
        ("user", "tool_result", "tool_use_id"),
    ):
        for number in range(300):
            transcript.node(role, [{"type": kind, field: str(number)}])
    read = history(context, transcript.id)
    assert not any(
        read.unanswered_calls(position, message) for position, message in enumerate(read)
    )


@pytest.mark.parametrize("agent", JSONL_AGENTS)
@pytest.mark.parametrize("before", [b"", b'{"type":"user","message":"cut sh'])
def test_whole_records_on_a_last_line_without_its_newline_are_read(context, agent, before):
    transcript = Transcript(agent).turns("one")
    transcript.raw(before + transcript.line_of(lambda t: t.turns("two")).replace(b"\n", b""))
    assert texts(context, transcript.id) == said("one", "two")


def test_a_record_cut_after_an_inner_object_still_waits(context):
    transcript = Transcript().prompt("go")
    late = transcript.line_of(lambda t: t.reply("late"))
    cut = late.index(b"}]") + 1
    assert texts(context, transcript.raw(late[:cut]).id) == ["go"]
    assert texts(context, transcript.raw(late[cut:]).id) == ["go", "late"]


@pytest.mark.parametrize(
    "harm", [lambda data: data + b"\0" * 100, lambda data: data[:-40]], ids=["tail", "cut"]
)
def test_a_damaged_archive_shows_what_it_has(context, harm):
    transcript = Transcript("codex").turns(*range(1000))
    transcript.path.with_suffix(".jsonl.zst").write_bytes(
        harm(zstd.compress(transcript.path.read_bytes()))
    )
    transcript.path.unlink()
    session = open_session(context, transcript.id)[0]
    assert session.turns > 500 and session.damaged == 1


def test_a_gemini_document_that_is_cut_short_keeps_its_whole_messages(context):
    transcript = Transcript("gemini")
    messages = [{"id": str(n), "type": "user", "content": f"é{n}"} for n in range(3)]
    document = json.dumps(
        {"sessionId": transcript.id, "messages": messages, "summary": "Title"},
        indent=2,
        ensure_ascii=False,
    )
    path = transcript.path.rename(transcript.path.with_suffix(".json"))
    path.write_text(document, "utf-8")
    assert open_session(context, transcript.id)[0].title == "Title"
    path.write_text(document[:-40], "utf-8")
    assert (texts(context, transcript.id), open_session(context, transcript.id)[0].damaged) == (
        ["é0", "é1"],
        1,
    )


def test_one_bad_opencode_database_hides_no_other(cli, home):
    install_samples("opencode")
    (home / ".local/share/opencode/opencode-old.db").write_bytes(b"junk" * 999)
    result = cli("list", "--json")
    assert len(json.loads(result.stdout)) == 2 and "opencode-old.db" in result.stderr


def test_an_edit_of_the_same_length_in_mid_file_is_noticed(context):
    transcript = Transcript().turns(*range(200), "oldword", *range(200)).age()
    list_sessions(context)
    transcript.path.write_bytes(transcript.path.read_bytes().replace(b"oldword", b"XXXXXXX"))
    assert (snippets(context, "oldword"), len(snippets(context, "xxxxxxx"))) == ([], 2)
