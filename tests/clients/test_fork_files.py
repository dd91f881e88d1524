"""Forking with files, from the real clients' own edits, and going on in the worktree."""

import json
from pathlib import Path

import pytest

from tests.clients.lab import words_in

FIRST = "alpha\nbeta\ngamma\n"


def edit(agent, path, old, new):
    if agent == "codex":
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        arguments = {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF"}
        return f"TOOL: exec_command {json.dumps(arguments)}"
    if agent == "pi":
        arguments = {"path": str(path), "edits": [{"oldText": old, "newText": new}]}
        return f"TOOL: edit {json.dumps(arguments)}"
    return (
        f"TOOL: Edit {json.dumps({'file_path': str(path), 'old_string': old, 'new_string': new})}"
    )


def start(lab, agent, **settings):
    file = lab.write("shop/words.txt", FIRST)
    who = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    lab.run("git", "add", ".")
    lab.run("git", *who, "commit", "-qm", "Start")
    settings["permissions"] = {"allow": ["Bash", "Edit"]}
    lab.write(".claude/settings.json", json.dumps(settings))
    # Claude Code edits only what it has read.
    lab.ask(agent, f"TOOL: Read {json.dumps({'file_path': str(file)})}")
    return file


@pytest.mark.parametrize("agent", ["claude", "codex", "pi"])
def test_each_turn_has_the_files_that_the_client_left(lab, agent):
    file = start(lab, agent)
    (session,) = lab.edgar("list", "--json")
    argv = lab.edgar("resume", session["id"], "--print", "--json")["argv"]
    left = [FIRST]
    for old, new in [("alpha", "one"), ("beta", "")]:
        lab.ask(agent, edit(agent, file, old, new), argv)
        left.append(file.read_text())
    assert len(set(left)) == 3
    for turn, text in enumerate(left, 1):
        fork = lab.edgar("fork", f"{session['id']}@{turn}", "--worktree", f"../t{turn}", "--json")
        assert Path(fork["worktree"], "words.txt").read_text() == text
        assert [file["state"] for file in fork["files"]] == ["exact"] * (turn > 1)
    resumed = lab.edgar("resume", fork["id"], "--print", "--json")
    sent = words_in(lab.ask(agent, "RUN: touch here", resumed["argv"], cwd=resumed["cwd"]))
    assert f"forked into a new git worktree, {fork['worktree']}," in sent
    assert Path(fork["worktree"], "here").exists() and not (lab.shop / "here").exists()


def test_claude_codes_snapshot_has_what_a_command_did(lab):
    # Outside print mode it takes snapshots unasked.
    file = start(lab, "claude", env={"CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING": "true"})
    (session,) = lab.edgar("list", "--json")
    argv = lab.edgar("resume", session["id"], "--print", "--json")["argv"]
    for prompt in (edit("claude", file, "alpha", "one"), "RUN: echo delta >> words.txt", "Thanks"):
        lab.ask("claude", prompt, argv)
    fork = lab.edgar("fork", f"{session['id']}@3", "--worktree", "../tree", "--json")
    assert (lab.home / "tree/words.txt").read_text() == "one\nbeta\ngamma\ndelta\n"
    assert [file["state"] for file in fork["files"]] == ["exact"]
