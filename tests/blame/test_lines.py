"""Whose a line is, whatever has happened to it since."""

import json
import os
import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.blaming import blame_commit, blame_file
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.sharing import save_session
from tests.blame.repository import (
    BASE,
    SHIPPING,
    TOTAL,
    append,
    author_of_total,
    authors,
    behind,
    commit,
    edit,
    git,
    save,
    write,
)
from tests.transcripts import JSONL_AGENTS, Transcript, install_samples


@pytest.mark.parametrize("agent", JSONL_AGENTS)
def test_an_edit_is_found_before_and_after_its_commit(agent):
    session = author_of_total(agent)
    assert authors("cart.py") == [(session.id, 2, [3, 4, 5])]
    sha = commit()
    assert authors("cart.py") == [(session.id, 2, [3, 4, 5])]
    assert (authors("cart.py:2"), authors("cart.py:4")) == ([], [(session.id, 2, [4])])
    assert (behind(sha), behind("HEAD~1")) == ([(session.id, 2, 3)], [])


def test_an_edit_of_opencode_is_found(home):
    install_samples("opencode")
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db, db:
        query = "SELECT id, session_id FROM message WHERE data LIKE '%assistant%' ORDER BY id"
        message, session = db.execute(query).fetchone()
        arguments = {"filePath": os.path.abspath("total.py"), "content": TOTAL}
        state = {"status": "completed", "input": arguments, "output": ""}
        data = json.dumps({"type": "tool", "tool": "write", "callID": "c", "state": state})
        columns = "id, message_id, session_id, time_created, time_updated, data"
        values = (message, session, data)
        db.execute(f"INSERT INTO part ({columns}) VALUES ('w', ?, ?, 0, 0, ?)", values)
    save("total.py", TOTAL)
    assert authors("total.py") == [(session, 1, [1, 2, 3])]


@pytest.mark.parametrize("step", ["on disk", "staged", "committed"])
@pytest.mark.parametrize("name", ["src/basket.py", 'a "b" é.py'])
def test_a_rename_is_followed(step, name):
    session = author_of_total()
    commit()
    os.renames("cart.py", name)
    if step != "on disk":
        git("add", "-A")
    if step == "committed":
        assert behind(commit()) == []
    assert authors(name) == [(session.id, 2, [3, 4, 5])]


def test_a_rebase_and_a_squash_are_followed():
    git("switch", "-qc", "feature")
    first = author_of_total()
    commit()
    second = append(Transcript("codex").prompt("Add shipping"), SHIPPING + "FREE_FROM = 50\n")
    commit()
    git("switch", "-q", "main")
    save("README", "A shop\n")
    commit()
    git("rebase", "-q", "main", "feature")
    wanted = [(second.id, 1, [6, 7, 8, 9]), (first.id, 2, [3, 4, 5])]
    assert authors("cart.py") == wanted
    began = git("log", "-1", "--format=%at", "HEAD~1")
    git("reset", "-q", "--soft", "main")
    git("commit", "-qm", "Checkout (#12)", authored=began)
    assert authors("cart.py") == wanted
    assert behind("HEAD") == [(second.id, 1, 4), (first.id, 2, 3)]


@pytest.mark.parametrize("by_a_session", [False, True])
def test_reformatting_changes_no_author(by_a_session):
    session = author_of_total()
    commit()
    wrapped = TOTAL.replace("cents(", "cents(\n\t").replace(
        ", mode='half even'", ',\n\tmode="half even",\n'
    )
    if by_a_session:
        edit(Transcript().prompt("Format it"), "cart.py", TOTAL, wrapped)
    Path("cart.py").write_bytes(("\ufeff" + BASE + wrapped).replace("\n", "\r\n").encode())
    assert behind(commit()) == []
    assert authors("cart.py") == [(session.id, 2, [3, 4, 5, 6, 7, 8])]


@pytest.mark.parametrize(
    ("old", "new"),
    [("1 - discount", "1 + discount"), ("even')", "even') or 0"), (", mode='half even'", "")],
)
def test_a_line_that_a_person_changed_is_theirs(old, new):
    session = author_of_total()
    commit()
    save("cart.py", BASE + TOTAL.replace(old, new))
    assert authors("cart.py") == [(session.id, 2, [3, 4])]
    assert behind(commit()) == []


def test_a_later_edit_of_part_of_a_line_takes_that_line():
    first = author_of_total()
    second = edit(Transcript("pi").prompt("Round up"), "cart.py", "mode='half even'", "mode='up'")
    assert authors("cart.py") == [(first.id, 2, [3, 4]), (second.id, 1, [5])]


def test_a_failed_edit_and_one_after_the_commit_wrote_nothing():
    edit(Transcript().prompt("Add it"), "cart.py", BASE, BASE + TOTAL, failed=True)
    save("cart.py", BASE + TOTAL)
    sha = commit()
    Transcript().prompt("Again").tool(
        {"file_path": "cart.py", "old_string": "", "new_string": TOTAL}, "", "Edit"
    )
    assert (authors("cart.py"), behind(sha)) == ([], [])


@pytest.mark.parametrize("committed", [False, True])
def test_what_a_whole_file_write_kept_is_not_its_own(committed):
    save("cart.py", BASE + TOTAL)
    session = Transcript().prompt("Add shipping")
    if committed:
        commit()
    else:
        shown = "".join(f"{n:6}→{x}\n" for n, x in enumerate((BASE + TOTAL).splitlines(), 1))
        session.tool({"file_path": os.path.abspath("cart.py")}, shown, "Read")
    write(session, "cart.py", BASE + TOTAL + SHIPPING)
    assert authors("cart.py") == [(session.id, 1, [6, 7, 8])]


@pytest.mark.parametrize("how", ["edit", "shell"])
@pytest.mark.parametrize("by_a_session", [False, True])
def test_moved_code_stays_its_authors(how, by_a_session):
    author = author_of_total() if by_a_session else save("cart.py", BASE + TOTAL)
    commit()
    mover = Transcript().prompt("Move it").tool({"command": "cat cart.py"}, BASE + TOTAL)
    write(mover, "total.py", TOTAL)
    if how == "edit":
        edit(mover, "cart.py", TOTAL, "")
    else:
        mover.tool({"command": "rm cart.py"}, "")
        os.unlink("cart.py")
    wanted = [(author.id, 2, [1, 2, 3])] if author else []
    assert authors("total.py") == wanted
    assert (behind(commit()), authors("total.py")) == ([], wanted)


def test_code_moved_within_its_file_is_not_the_movers():
    save("cart.py", BASE + TOTAL + SHIPPING)
    mover = append(Transcript().prompt("Reorder"), TOTAL)
    edit(mover, "cart.py", TOTAL, "")
    assert authors("cart.py") == []


@pytest.mark.parametrize("copy", ["other.py", "old/cart.py"])
def test_a_persons_copy_is_theirs(copy):
    author_of_total()
    commit()
    save(copy, TOTAL)
    assert (authors(copy), behind(commit())) == ([], [])


def test_a_common_line_is_not_evidence():
    session = append(Transcript().prompt("Add"), "def first(basket):\n    return None\n")
    save("cart.py", Path("cart.py").read_text() + "def last(parcel):\n    return None\n")
    assert authors("cart.py") == [(session.id, 1, [3, 4])]


@pytest.mark.parametrize("command", ["cat > a.py <<'EOF'", "cat <<EOF >a.py", "tee 'a.py' <<EOF"])
def test_a_here_document_is_an_edit(command):
    session = Transcript().prompt("Add").tool({"command": f"{command}\n{TOTAL}EOF"}, "")
    save("a.py", TOTAL)
    assert authors("a.py") == [(session.id, 1, [1, 2, 3])]


def test_forks_and_copies_wrote_nothing_that_they_inherit(context):
    session = author_of_total()
    fork_session(context, session.id)
    adopt_file(context, str(save_session(context, session.id).path))
    copy = Transcript()
    copy.leaf = session.leaf
    copy.raw(session.path.read_bytes()).prompt("Add shipping")
    append(copy, SHIPPING)
    assert sorted(authors("cart.py"), key=lambda found: found[1]) == [
        (session.id, 2, [3, 4, 5]),
        (copy.id, 3, [6, 7, 8]),
    ]


def test_a_subagents_edit_names_its_caller(context):
    caller = Transcript().turns("one").prompt("Add a total")
    subagent = Transcript(session_id=f"agent-{uuid.uuid4().hex[:8]}")
    subagent.path.unlink()
    subagent.path = caller.path.with_suffix("") / "subagents" / subagent.path.name
    subagent.path.parent.mkdir(parents=True)
    subagent.node("user", "Write the function", isSidechain=True, sessionId=caller.id)
    caller.reply("Started").turns("three")
    append(subagent, TOTAL)
    (credit,) = blame_file(context, "cart.py").credits
    assert (credit.session.id, credit.turn, credit.request) == (caller.id, 2, "Add a total")


def test_worktrees_clones_and_a_move_share_their_sessions(home, monkeypatch):
    git("worktree", "add", "-q", "../fix")
    monkeypatch.chdir(home / "fix")
    wanted = [(author_of_total().id, 2, [3, 4, 5])]
    assert authors("cart.py") == wanted
    commit()
    monkeypatch.chdir(home / "shop")
    git("merge", "-q", "fix")
    git("worktree", "remove", "../fix")
    assert authors("cart.py") == wanted
    git("clone", "-q", ".", "../clone")
    git("-C", "../clone", "remote", "set-url", "origin", "https://example.com/team/shop.git")
    assert authors("../clone/cart.py") == wanted
    monkeypatch.chdir(home)
    shutil.move(home / "shop", home / "moved")
    assert authors("moved/cart.py") == wanted


def test_another_projects_session_counts_only_if_it_edited_here(home, monkeypatch):
    (home / "other").mkdir()
    monkeypatch.chdir(home / "other")
    write(Transcript().prompt("Elsewhere"), "cart.py", BASE + TOTAL)
    visitor = write(Transcript().prompt("Over there"), "../shop/post.py", SHIPPING)
    assert authors("../shop/post.py") == [(visitor.id, 1, [1, 2, 3])]
    save(home / "shop/cart.py", BASE + TOTAL)
    assert authors("../shop/cart.py") == []


@pytest.mark.parametrize("reports_hash", [False, True])
def test_a_commit_is_its_makers_also_after_a_rebase(context, reports_hash):
    session = Transcript().turns("one").prompt("Regenerate and commit")
    save("cart.py", BASE + TOTAL)
    sha = commit("Regenerate the cart")
    output = f"[main {sha[:7]}] Regenerate the cart" * reports_hash
    session.tool({"command": "git commit -am 'Regenerate the cart'"}, output)
    (credit,) = blame_commit(context, sha).credits
    assert (credit.session.id, credit.turn, credit.made_commit) == (session.id, 2, True)
    assert authors("cart.py") == []
    git("commit", "-q", "--amend", "--no-edit")
    assert behind("HEAD") == [(session.id, 2, 0)]
    git("commit", "-q", "--allow-empty", "-m", "Regenerate the cart", authored=2_000_000_000)
    assert behind("HEAD") == []


def test_a_commit_that_only_removes_is_the_removers(context):
    save("cart.py", BASE + TOTAL + SHIPPING)
    commit()
    session = edit(Transcript().prompt("Drop the total"), "cart.py", TOTAL, "")
    (credit,) = blame_commit(context, commit()).credits
    assert (credit.session.id, credit.line_count, credit.removed) == (session.id, 0, 3)
    save("cart.py", BASE)
    assert behind(commit()) == []
