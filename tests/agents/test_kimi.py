"""Kimi Code's records, in the shapes that version 2.1 writes."""

import base64
import json
import os
import shutil
import uuid
from itertools import count
from pathlib import Path

import pytest

from edgar.agents.registry import AGENTS
from edgar.base.errors import EdgarError
from edgar.sessions.names import short_names
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.resuming import Plan, prepare_resume
from tests.agents.checks import blocks, changed, trash_paths
from tests.resume.sources import PICTURE, turns, write_session
from tests.transcripts import history, install_samples, line, texts

CLOCK = count(1_780_000_000_000)
SAMPLE = "session_caff0bac-a4c6-4faa-b2da-50ffd960f941"


class Wire:
    def __init__(self):
        self.id = f"session_{uuid.uuid4()}"
        self.folder = Path.home() / ".kimi-code/sessions/wd_shop_0" / self.id
        self.path = self.folder / "agents/main/wire.jsonl"
        self.path.parent.mkdir(parents=True)
        (self.folder / "state.json").write_text(json.dumps({"cwd": os.getcwd()}))

    def add(self, kind, **fields):
        with self.path.open("ab") as file:
            file.write(line({"type": kind, "time": next(CLOCK), **fields}))
        return self

    def user(self, *parts, kind="user", **origin):
        content = [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts]
        message = {"role": "user", "content": content, "origin": {"kind": kind, **origin}}
        return self.add("context.append_message", message=message)

    def event(self, kind, **fields):
        return self.add("context.append_loop_event", event={"type": kind, **fields})

    def turn(self, text):
        return self.user(text).event("content.part", part={"type": "text", "text": "Done."})

    def tool(self, name, arguments, output="", **result):
        call = {"toolCallId": str(uuid.uuid4())}
        self.event("tool.call", **call, name=name, args=arguments)
        return self.event("tool.result", **call, result={"output": output, **result})

    def side_file(self, name, data):
        (path := self.path.parent / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path


def picture(url):
    return {"type": "image_url", "imageUrl": {"url": url}}


def test_only_the_persons_words_are_typed(context):
    wire = Wire().user("From a hook", kind="hook_result")
    wire.user("A skill", "Look", picture(f"data:image/png;base64,{PICTURE}"), skillActivations=[{}])
    wire.event("content.part", part={"type": "think", "think": "Hm."})
    wire.user("And this", inTurn=True).user("It ended", kind="task")
    wire.user("<bash-input>\na &amp;&amp; b\n</bash-input>", kind="shell_command", phase="input")
    output = "<bash-stdout>out\n</bash-stdout><bash-stderr>err</bash-stderr>"
    wire.user(output, kind="shell_command", phase="output")
    wire.add("context.apply_compaction", summary="So far", contextSummary="Wrapped")
    skill = {"kind": "skill_activation", "skillName": "tidy", "skillArgs": "it"}
    wire.user("Its text", **skill, trigger="user-slash").user(
        "Again", **skill, trigger="model-tool"
    )
    assert blocks(context, wire.id) == [
        (0, "context", "From a hook"),
        (1, "context", "A skill"),
        (1, "typed", "Look"),
        (1, "image", "[image: image/png]"),
        (1, "thinking", "Hm."),
        (1, "typed", "And this"),
        (1, "context", "It ended"),
        (1, "command", "!a && b\nout\nerr"),
        (1, "summary", "So far"),
        (2, "command", "/skill:tidy it"),
        (2, "context", "Its text"),
        (2, "context", "Again"),
    ]


def test_undo_counts_the_turns_that_kimi_counts(context):
    wire = Wire().turn("One").turn("Two").user("And this", inTurn=True)
    wire.user("Text", kind="skill_activation", trigger="user-slash").user("Ended", kind="task")
    assert texts(context, wire.add("context.undo", count=2).turn("Three").id, "typed") == [
        "One",
        "Three",
    ]
    assert texts(context, wire.add("context.clear").turn("Four").id, "typed") == ["Four"]


@pytest.mark.parametrize(
    ("kind", "fields", "state"),
    [
        ("turn.ended", {"reason": "completed"}, "finished"),
        ("turn.ended", {"reason": "cancelled"}, "interrupted"),
        ("turn.ended", {"reason": "failed", "error": {"message": "429 Slow down"}}, "limit"),
        (
            "context.append_loop_event",
            {"event": {"type": "step.end", "finishReason": "max_tokens"}},
            "limit",
        ),
    ],
)
def test_how_a_turn_ended(context, kind, fields, state):
    assert open_session(context, Wire().turn("Go").add(kind, **fields).id)[0].state == state


def test_changes_exit_codes_and_answers(context):
    wire = Wire().turn("Go").tool("Write", {"path": "a", "content": "one\n"})
    wire.tool("Write", {"path": "a", "content": "two\n", "mode": "append"})
    wire.tool("Edit", {"path": "a", "old_string": "no", "new_string": "x"}, isError=True)
    wire.tool("Bash", {}, "No\nCommand failed with exit code: 2.", isError=True)
    wire.tool("AskUserQuestion", {}, '{"answers":{"Colour?":"red"}}')
    assert changed(context, wire.id) == [("a", "write", 1, 0), ("a", "update", 1, 0)]
    read = history(context, wire.id)
    assert (read[-3].blocks[0].exit_code, read[-1].said) == (2, "red")


def test_side_files_are_read_and_kept_each_by_its_own_name(context, home):
    wire = Wire().turn("Go")
    (home / "output.log").write_text("A secret")
    logs = [wire.side_file(f"tasks/{n}/output.log", n.encode()) for n in ("first", "second")]
    for path in (*logs, home / "output.log"):
        note = f"Tool output exceeded 9.\noutput_path: {path}\nnext_step: Use Read with output_path"
        wire.tool("Bash", {}, note)
    wire.side_file("blobs/abc", base64.b64decode(PICTURE))
    wire.user(picture("blobref:image/png;abc"), picture("blobref:image/png;../wire.jsonl"))
    keep_sessions(context, [wire.id])
    shutil.rmtree(wire.folder)
    assert texts(context, wire.id, "tool_result") == ["first", "second", note]
    assert [block.data for block in history(context, wire.id)[-1].blocks] == [PICTURE, ""]


def test_a_short_name_means_the_session_and_not_its_subagent(context):
    install_samples("kimi")
    sessions = list_sessions(context, everything=True)
    names = short_names(sessions)
    assert names[f"kimi:{SAMPLE}/agent-0"] == "session_caff/agent-0"
    assert [open_session(context, names[s.key])[0].id for s in sessions] == [s.id for s in sessions]


def test_a_subagent_goes_to_the_trash_without_its_caller(context, home):
    install_samples("kimi")
    (folder,) = home.glob(f".kimi-code/sessions/*/{SAMPLE}")
    assert trash_paths(context, f"{SAMPLE}/agent-0") == [folder / "agents/agent-0"]


def test_a_written_session_gets_the_default_model_once(context, home):
    (home / ".kimi-code").mkdir()
    config = 'default_model = "mine"\n[models.mine]\nmax_context_size = 9000\n'
    (home / ".kimi-code/config.toml").write_text(config)
    kimi, source = AGENTS["kimi"], write_session(home, turns("One"))
    resume = prepare_resume(context, source, "kimi", None, launching=False)
    assert resume.argv == ["kimi", "--session", resume.id, "--model=mine"]
    assert kimi.writer().context_window() == 9000
    with resume.path.open("ab") as file:
        file.write(line({"type": "profile.bind", "modelAlias": "other"}))
    assert kimi.resume_command(resume.id, str(resume.path)) == resume.argv[:3]
    with pytest.raises(EdgarError, match="cannot be started with a prompt"):
        Plan(context, f"{source}@1", "kimi", launching=False, retrying=True)


def test_without_its_state_the_folder_comes_from_the_log(context):
    wire = Wire().add("config.update", cwd="/shop").turn("Go")
    (wire.folder / "state.json").write_text("{")
    assert open_session(context, wire.id)[0].cwd == "/shop"
