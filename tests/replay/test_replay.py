"""What a fork's worktree holds, and which files are called exact."""

import os
from pathlib import Path

import pytest

from edgar.base.when import iso
from edgar.replay.commands import Reach, reach_of
from tests import transcripts
from tests.blame.repository import BASE, append, commit, edit, git, save, write
from tests.replay.forks import (
    Fork,
    claim_write,
    commit_in,
    edit_with_copy,
    forget_reflog,
    patch,
)
from tests.transcripts import JSONL_AGENTS, Transcript

SHELL = "a shell command in turn 1 may have changed it"


def started(agent="claude", **options):
    return Transcript(agent, **options).prompt("One")


def next_turn(session):
    return session.reply("Done").prompt("More")


@pytest.mark.parametrize("agent", JSONL_AGENTS)
def test_each_turn_has_its_own_files(agent):
    session = next_turn(append(started(agent), "one = 1\n"))
    append(session, "two = 2\n").reply("Done")
    commit("Later")
    name = session.path if agent == "edgar" else session
    first, second = Fork(name, 1), Fork(name, 2)
    assert first["cart.py"] == BASE + "one = 1\n"
    assert second["cart.py"] == BASE + "one = 1\ntwo = 2\n"
    assert list(first.reasons) == ["cart.py"]
    if agent != "edgar":  # That one is no agent's own file, and has no times.
        assert first.reasons == second.reasons == {"cart.py": ""}


def test_only_what_succeeded_is_replayed():
    session = edit(started(), "cart.py", "decimal", "fractions", failed=True)
    session.tool({"file_path": os.path.abspath("lost.py"), "content": "x"}, name="Write")
    fork = Fork(next_turn(session), 1)
    assert (fork["cart.py"], fork["lost.py"]) == (BASE, None)
    assert fork.reasons == {"lost.py": "an edit without a result in turn 1 may have changed it"}


def test_a_patch_adds_moves_and_deletes():
    save("old.py", "def a():\n    pass\ndef b():\n    pass\n")
    commit()
    session = patch(
        started("codex"),
        *("*** Add File: docs/new.md", "+Neu ü", "*** Delete File: cart.py"),
        *("*** Update File: old.py", "*** Move to: moved.py", "@@ def b():", "-    pass", "+    b"),
    )
    fork = Fork(session.reply("Done"))
    assert fork.reasons == dict.fromkeys(["cart.py", "docs/new.md", "moved.py", "old.py"], "")
    assert (fork["cart.py"], fork["old.py"], fork["docs/new.md"]) == (None, None, "Neu ü\n")
    assert fork["moved.py"] == "def a():\n    pass\ndef b():\n    b\n"


def test_an_edit_keeps_line_ends_other_bytes_and_the_mode():
    Path("run.sh").write_bytes(b"\xef\xbb\xbfa\r\n\xe9 b\r\nb\r\n")
    Path("run.sh").chmod(0o755)
    commit()
    arguments = {"file_path": "run.sh", "old_string": "b\n", "new_string": "c\nd\n"}
    session = started().tool({**arguments, "replace_all": True}, "Done", "Edit")
    file = Fork(session.reply("Done")).folder / "run.sh"
    assert file.read_bytes() == b"\xef\xbb\xbfa\r\n\xe9 c\r\nd\r\nc\r\nd\r\n"
    assert os.access(file, os.X_OK)


def test_an_edit_that_does_not_apply_is_uncertain():
    session = started()
    save("cart.py", "typed by hand\n")
    fork = Fork(edit(session, "cart.py", "hand", "foot").reply("Done"))
    assert fork.reasons == {"cart.py": "an edit in turn 1 no longer applies"}
    assert fork["cart.py"] == BASE


def test_the_agents_copy_has_what_was_never_committed():
    save("cart.py", "typed by hand\n")
    fork = Fork(edit_with_copy(started(), "cart.py", "hand", "foot").reply("Done"))
    assert (fork["cart.py"], fork.reasons) == ("typed by foot\n", {"cart.py": ""})


@pytest.mark.parametrize(
    ("command", "uncertain"),
    [
        ("git status && pytest -q 2>&1 | tail", []),
        ("ruff format .", ["cart.py"]),
        ("sed -i -e s/a/b/ -e s/c/d/ cart.py", ["cart.py"]),
        ("echo hello > made.txt", ["made.txt"]),
        ("cd docs && touch a.md", ["docs/a.md"]),
        ("rm never-there.txt", []),
    ],
)
def test_a_shell_command_casts_doubt_on_what_it_can_reach(command, uncertain):
    session = append(started(), "one = 1\n").tool({"command": command}, "")
    fork = Fork(write(session, "after.py", "x\n").reply("Done"))
    assert fork.reasons == {"cart.py": "", "after.py": "", **dict.fromkeys(uncertain, SHELL)}


@pytest.mark.parametrize(
    "command",
    [
        *("python fix.py", "eslint --fix .", "npm run lint:fix", "rm *.py", "echo $(make gen)"),
        *("ls | xargs rm", "echo 'open", "cp -r ../other/. .", "git stash", "pytest; ./gen"),
    ],
)
def test_an_unknown_command_can_reach_any_file(command):
    assert reach_of(command).any_file


def test_a_documents_text_is_no_command():
    assert reach_of("cat > a.txt <<'EOF'\nrm -r src\nEOF") == Reach(written=["a.txt"])


def test_a_removed_file_is_gone_and_uncertain():
    fork = Fork(started().tool({"command": "rm cart.py"}, "").reply("Done"))
    assert (fork["cart.py"], fork.reasons) == (None, {"cart.py": SHELL})


def test_a_later_copy_confirms_a_file():
    session = next_turn(append(started(), "one = 1\n").tool({"command": "make"}, ""))
    assert Fork(session, 1).reasons == {"cart.py": SHELL}
    edit_with_copy(session, "cart.py", "one", "two")
    assert Fork(session, 1).reasons == {"cart.py": ""}


def test_a_copy_confirms_nothing_after_changes_were_taken_back():
    session = next_turn(started().tool({"command": "sed -i s/0.2/0.3/ cart.py"}, ""))
    edit_with_copy(session.tool({"command": "git checkout ."}, ""), "cart.py", "0.2", "0.4")
    assert Fork(session, 1).reasons == {"cart.py": SHELL}


def snapshot(session, name):
    time = iso(next(transcripts._clock))
    backups = {"cart.py": {"backupFileName": name, "version": 2, "backupTime": time}}
    taken = {"trackedFileBackups": backups, "timestamp": time}
    return session.add(type="file-history-snapshot", snapshot=taken)


def test_the_agents_snapshot_has_what_a_command_did(home):
    session = append(started(), "one=1\n").tool({"command": "ruff format"}, "").reply("Done")
    save(home / ".claude/file-history" / session.id / "ab@v2", BASE + "one = 1\n")
    fork = Fork(snapshot(session.prompt("More"), "ab@v2"), 1)
    assert (fork["cart.py"], fork.reasons) == (BASE + "one = 1\n", {"cart.py": ""})


def test_a_snapshot_that_is_stamped_late_is_of_the_turns_start(home):
    session = next_turn(append(started(), "one=1\n")).tool({"command": "ruff format"}, "")
    save(home / ".claude/file-history" / session.id / "ab@v2", BASE + "one=1\n")
    assert "a shell command" in Fork(snapshot(session, "ab@v2").reply("Done")).reasons["cart.py"]


def test_the_snapshot_before_a_first_edit_has_what_was_never_committed(home):
    session = started()
    save(home / ".claude/file-history" / session.id / "ab@v1", "by hand\n")
    backup = {"backupFileName": "ab@v1", "backupTime": iso(next(transcripts._clock))}
    session.add(type="file-history-delta", trackingPath="cart.py", backup=backup)
    fork = Fork(edit(session, "cart.py", "hand", "foot").reply("Done"))
    assert (fork["cart.py"], fork.reasons) == ("by foot\n", {"cart.py": ""})


def test_a_snapshots_name_opens_no_other_file(home):
    session = append(started(), "one=1\n").tool({"command": "ruff format"}, "").reply("Done")
    save(home / "secret", "key")
    (home / ".claude/file-history" / session.id).mkdir(parents=True)
    snapshot(snapshot(session.prompt("More"), "../../../secret"), str(home / "secret"))
    assert Fork(session, 1)["cart.py"] == BASE + "one=1\n"


@pytest.mark.parametrize("has_reflog", [True, False])
def test_a_commit_of_the_session_has_what_its_commands_did(has_reflog):
    session = append(started(), "one=1\n").tool({"command": "make"}, "")
    save("cart.py", BASE + "one = 1\n")
    save("made.txt", "by make\n")
    made = commit_in(session, "Add one")
    append(next_turn(session), "two = 2\n").reply("Done")
    commit("Later")
    if not has_reflog:
        forget_reflog()
    fork = Fork(session, 1)
    assert (fork.commit, fork.reasons) == (made, {"cart.py": "", "made.txt": ""})
    assert (fork["cart.py"], fork["made.txt"]) == (BASE + "one = 1\n", "by make\n")
    assert git("-C", fork.folder, "status", "--porcelain") == ""


def test_the_next_turns_commit_confirms_a_file_and_is_not_checked_out():
    base = git("rev-parse", "HEAD")
    session = next_turn(append(started(), "one = 1\n").tool({"command": "make"}, ""))
    commit_in(session, "Add one")
    fork = Fork(session, 1)
    assert (fork.commit, fork.reasons) == (base, {"cart.py": ""})


def test_a_commit_that_is_lost_is_named():
    session = append(started(), "one = 1\n")
    fork = Fork(session.tool({"command": "git commit -am x"}, "[main abcdef1] x").reply("Done"))
    assert "Not in the repository: 1 commit" in fork.notes
    assert fork["cart.py"] == BASE + "one = 1\n"


def test_a_guessed_base_makes_edits_uncertain_but_not_whole_files():
    base = git("rev-parse", "HEAD")
    session = write(append(started(), "one = 1\n"), "new.py", "x\n").reply("Done")
    commit("Later")
    forget_reflog()
    fork = Fork(session)
    assert fork.commit == base and "guess" in fork.notes
    assert "guess" in fork.reasons["cart.py"] and fork.reasons["new.py"] == ""


def test_a_recorded_base_is_no_guess():
    base = git("rev-parse", "HEAD")
    save("cart.py", "another branch\n")
    commit()
    forget_reflog()
    session = Transcript("codex")
    recorded = session.path.read_text().replace('"main"', f'"main", "commit_hash": "{base}"')
    session.path.write_text(recorded)
    patch(session.prompt("One"), "*** Update File: cart.py", "@@", "-import decimal", "+import x")
    fork = Fork(session.reply("Done"))
    assert (fork.commit, fork.reasons, fork.notes) == (base, {"cart.py": ""}, "")


def test_the_persons_checkout_between_turns_is_followed():
    git("checkout", "-qb", "other")
    save("other.py", "a\n")
    other = commit()
    git("checkout", "-q", "main")
    session = started().reply("Done")
    git("checkout", "-q", "other")
    fork = Fork(append(session.prompt("More"), "b\n", "other.py").reply("Done"))
    assert (fork.commit, fork["other.py"], fork.reasons) == (other, "a\nb\n", {"other.py": ""})
    assert Fork(session, 1)["other.py"] is None


def test_a_rewound_edit_is_left_out_and_casts_doubt():
    session = append(next_turn(started()), "dropped = 1\n").reply("Done")
    session.rewind().prompt("Again").reply("Done")
    assert Fork(session, 1).reasons == {}
    fork = Fork(session, 2)
    assert fork["cart.py"] == BASE and "rewound" in fork.reasons["cart.py"]


def test_a_subagents_edits_count():
    session, subagent = started(), Transcript()
    folder = session.path.with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    subagent.path = subagent.path.rename(folder / "agent-a1.jsonl")
    call = {"type": "tool_use", "id": "t1", "name": "Task", "input": {"prompt": "Add one"}}
    session.node("assistant", [call])
    subagent.node("user", "Add one", isSidechain=True, sessionId=session.id, agentId="a1")
    append(subagent, "one = 1\n").reply("Added")
    session.node("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "Added"}])
    fork = Fork(session.reply("Done"))
    assert (fork["cart.py"], fork.reasons) == (BASE + "one = 1\n", {"cart.py": ""})


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("Task", {"prompt": "Tidy"}, "a subagent"),
        ("mcp__ide__executeCode", {"code": "tidy()"}, "a script"),
        ("mcp__files__replace_text", {"path": "cart.py"}, "a server's tool"),
    ],
)
def test_work_that_is_not_recorded_casts_doubt(tool, arguments, cause):
    session = append(started(), "one = 1\n").tool(arguments, "Tidied", tool)
    assert cause in Fork(session.reply("Done")).reasons["cart.py"]


def test_a_scrubbed_transcript_is_not_taken_for_the_file():
    save("team.txt", "ann@shop.test\nsize 1\n")
    commit()
    session = claim_write(started(), "keys.py", "KEY = '[redacted]'\n")
    claim_write(session, "docs.md", "Write to help@example.com\n")
    edit_with_copy(session, "team.txt", "1", "2", original="x@example.com\nsize 1\n")
    reasons = Fork(session.reply("Done")).reasons
    assert "`[redacted]`" in reasons["keys.py"] and "`x@example.com`" in reasons["team.txt"]
    assert reasons["docs.md"] == ""


def test_an_edit_through_the_projects_own_link_changes_its_target():
    Path("basket.py").symlink_to("cart.py")
    commit()
    fork = Fork(append(started(), "one = 1\n", "basket.py").reply("Done"))
    assert (fork["cart.py"], fork.reasons) == (BASE + "one = 1\n", {"cart.py": ""})
    assert (fork.folder / "basket.py").is_symlink()
