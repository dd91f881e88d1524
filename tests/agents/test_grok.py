"""Grok Build's updates, in the shapes that version 1.0 writes."""

import json
import os
import shutil
import uuid
from itertools import count
from pathlib import Path

import pytest

from edgar.base.errors import EdgarError
from edgar.transcript.history import sent_to_model
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.checks import blocks, changed, trash_paths
from tests.resume.sources import PICTURE, turns, write_session
from tests.transcripts import history, line, snippets, texts

CLOCK = count(1_780_000_000)


def text(words, **meta):
    return {"type": "text", "text": words, "_meta": meta}


class Updates:
    def __init__(self, project="%2Fshop", **about):
        self.id = str(uuid.uuid4())
        self.folder = Path.home() / ".grok/sessions" / project / self.id
        self.path = self.folder / "updates.jsonl"
        self.side_file("summary.json", json.dumps({"info": {"cwd": os.getcwd()}, **about}))

    def side_file(self, name, content):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def add(self, kind, **fields):
        params = {"update": {"sessionUpdate": kind, **fields}}
        with self.path.open("ab") as file:
            file.write(line({"timestamp": next(CLOCK), "params": params}))
        return self

    def user(self, content, index=None, **meta):
        content = text(content) if isinstance(content, str) else content
        meta |= {"modelId": "m", "promptIndex": index}
        return self.add("user_message_chunk", content=content, _meta=meta)

    def reply(self, words):
        return self.add("agent_message_chunk", content=text(words))

    def turn(self, words, index):
        return self.user(words, index).reply("Done.").add("turn_completed")

    def tool(self, name, arguments, status="completed", **outcome):
        call = {"toolCallId": str(uuid.uuid4())}
        self.add("tool_call", **call, rawInput=arguments, _meta={"x.ai/tool": {"name": name}})
        self.add("tool_call_update", **call, content=[{"content": text("Still running")}])
        return self.add("tool_call_update", **call, status=status, **outcome)

    def used(self, requests, own):
        counts = {"inputTokens": 100 * requests, "outputTokens": requests, "modelCalls": requests}
        usage = {**counts, "modelUsage": {"m": counts}, "numTurns": own}
        return self.add("turn_completed", prompt_id=str(uuid.uuid4()), usage=usage)

    def subagent(self, project="%2Fshop"):
        child = Updates(project, session_kind="subagent").turn("Count", 0)
        self.side_file(f"subagents/{child.id}/meta.json", "{}")
        return child


def test_only_the_persons_words_are_typed(context):
    updates = Updates().user("Look", 0)
    updates.user({"type": "image", "mimeType": "image/png", "data": PICTURE}, 0)
    updates.add("agent_thought_chunk", content=text("Hm.")).reply("Yes.")
    updates.user(text("Wrapped", interjection=True, displayText="And this"))
    updates.user("It ended", 1, hideFromScrollback=True).user(text("ls", bash_command="ls"))
    updates.add("tool_call", toolCallId="c", _meta={"bash_mode": True})
    output = {"type": "Bash", "output": list("é\n".encode()), "exit_code": 1}
    updates.add("tool_call_update", toolCallId="c", status="failed", rawOutput=output)
    updates.user("/tidy it", 2)
    assert blocks(context, updates.id) == [
        (1, "typed", "Look"),
        (1, "image", "[image: image/png]"),
        (1, "thinking", "Hm."),
        (1, "reply", "Yes."),
        (1, "typed", "And this"),
        (1, "context", "It ended"),
        (1, "command", "!ls\né"),
        (2, "command", "/tidy it"),
    ]


def test_a_reply_is_joined_while_it_is_written(context):
    updates = Updates().user("Go", 0).reply("\n").reply("A quo")
    assert texts(context, updates.id) == ["Go", "\nA quo"]
    updates.reply("kka").add("hook_execution").reply(" ").reply("hops.")
    assert texts(context, updates.id) == ["Go", "\nA quokka hops."]
    assert snippets(context, "quokka") == ["A quokka hops."]


def test_a_rewind_goes_by_groks_numbers_which_it_uses_again(context):
    updates = Updates().turn("One", 0).user("It ended", 1, hideFromScrollback=True).reply("Seen.")
    updates.turn("A quokka", 2).add("rewind_marker", target_prompt_index=2).turn("Two", 2)
    assert texts(context, updates.id) == ["One", "Done.", "Seen.", "Two", "Done."]
    assert snippets(context, "quokka") == []
    updates.add("rewind_marker", target_prompt_index=1)
    assert texts(context, updates.id) == ["One", "Done."]
    updates.add("rewind_marker", target_prompt_index=0).turn("Anew", 0)
    assert texts(context, updates.id) == ["Anew", "Done."]


def test_a_compaction_counts_only_where_its_summary_is_at_hand(context):
    updates, name = Updates().turn("One", 0), "compaction_checkpoints/a.json"
    words = "This session is being continued from a previous one.\n\nSummary:\nSo far"
    updates.side_file(name, json.dumps({"compacted_history": [{"content": [text(words)]}]}))
    updates.add("compaction_checkpoint", checkpoint_file=name).turn("Two", 1)
    adopted = adopt_file(context, str(shutil.copy(updates.path, updates.folder / "copy.jsonl")))
    for session, first in ((updates.id, "So far"), (adopted.id, "One")):
        assert sent_to_model(history(context, session).refs)[0].load().blocks[0].text == first


@pytest.mark.parametrize(
    ("ending", "state"),
    [
        ({"stop_reason": "end_turn"}, "finished"),
        ({"stop_reason": "cancelled"}, "interrupted"),
        ({"stop_reason": "max_tokens"}, "limit"),
        ({"stop_reason": "error", "agent_result": "API error (status 429)"}, "limit"),
    ],
)
def test_how_a_turn_ended(context, ending, state):
    updates = Updates().user("Go", 0).reply("Half").add("turn_completed", **ending)
    assert open_session(context, updates.id)[0].state == state


def test_each_tools_output_and_the_changes(context, home):
    updates = Updates().turn("Go", 0)
    edit = {"file_path": "a", "old_string": "one", "new_string": "two"}
    applied = {"EditsApplied": {"tool_output_for_prompt": "Updated"}}
    updates.tool("search_replace", edit, content=[{"type": "diff"}], rawOutput=applied)
    updates.tool("search_replace", edit, "failed", content=[{"content": text("No such file")}])
    updates.tool("grep", {}, content=[{"content": text("1 match")}], rawOutput={"stdout": [97]})
    (home / "terminal").mkdir()
    (home / "terminal/b.log").write_text("A secret")
    for log in (updates.side_file("terminal/a.log", "All of it"), home / "terminal/b.log"):
        cut = {"type": "Bash", "output": [65], "truncated": True, "output_file": str(log)}
        updates.tool("run_terminal_command", {}, rawOutput=cut)
    wanted = ["Updated", "No such file", "a", "All of it", "A"]
    assert texts(context, updates.id, "tool_result") == wanted
    assert changed(context, updates.id) == [("a", "update", 1, 1)]


def test_a_subagents_tokens_count_once_whether_or_not_its_caller_waited(context):
    caller = Updates().user("Go", 0)
    awaited = caller.subagent("%2Fworktree").used(3, own=3)
    caller.add("subagent_finished", child_session_id=awaited.id).used(5, own=2)
    detached = caller.subagent().used(1, own=1)
    caller.add("subagent_finished", child_session_id=detached.id).used(2, own=2)
    assert gather_stats(context).total["output"] == 8
    assert open_session(context, awaited.id)[0].caller == f"grok:{caller.id}"
    folders = {session.folder for session in (caller, awaited, detached)}
    assert set(trash_paths(context, caller.id)) == folders


def test_nobody_typed_the_task_of_a_subagent_whose_caller_is_gone(context):
    orphan = Updates(session_kind="subagent").turn("Count", 0)
    assert blocks(context, orphan.id) == [(1, "context", "Count"), (1, "reply", "Done.")]
    assert open_session(context, Updates(session_kind="headless").turn("Go", 0).id)[0].scripted


def test_a_damaged_summary_costs_only_the_title(context):
    updates = Updates().turn("Go", 0)
    updates.side_file("summary.json", '{"info": {"cw')
    assert open_session(context, updates.id)[0].cwd == "/shop"


def test_a_written_session_stays_with_the_persons_own_model(context, home):
    (home / ".grok").mkdir()
    (home / ".grok/config.toml").write_text('[models]\ndefault = "mine"\n')
    resume = prepare_resume(
        context, write_session(home, turns("One")), "grok", None, launching=False
    )
    about = json.loads(resume.path.with_name("summary.json").read_text("utf-8"))
    assert about["current_model_id"] == "mine"


def test_a_folder_with_a_long_path_needs_a_place_that_grok_has_made(context, home):
    (folder := home / ("é" * 50)).mkdir()
    source = write_session(home, turns("One"), cwd=folder)
    with pytest.raises(EdgarError, match="path is so long"):
        prepare_resume(context, source, "grok", None, launching=False)
    (place := home / ".grok/sessions/hashed").mkdir(parents=True)
    (place / ".cwd").write_text(str(folder), "utf-8")
    assert prepare_resume(context, source, "grok", None, launching=False).path.parents[1] == place
