"""What follows a session into its forks, copies and continuations."""

import json
import os
import shutil
from pathlib import Path

import pytest

from edgar.base.errors import EdgarError
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import keep_sessions, mark_sessions
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.search import search_sessions
from edgar.usecases.sessions.sharing import save_session
from edgar.usecases.sessions.stats import gather_stats
from tests.transcripts import Transcript, install_samples, said, secret, snippets, texts


def copy_of(path):
    """As `claude --fork-session` makes one."""
    copy = Transcript()
    shutil.copyfile(path, copy.path)
    records = map(json.loads, copy.path.read_bytes().splitlines())
    copy.leaf = [record["uuid"] for record in records if "uuid" in record][-1]
    return copy


def continued(context, name, agent):
    return prepare_resume(context, name, agent, launching=False)


def flags(context, name):
    return {session.id: bool(getattr(session, name)) for session in list_sessions(context)}


def test_a_copy_stays_the_child_and_private_when_the_original_goes_on(context):
    original = Transcript().turns("one")
    mark_sessions(context, [original.id], private=True)
    copy = copy_of(original.path).turns("in the copy")
    list_sessions(context)
    original.turns("in the original")
    assert open_session(context, copy.id)[0].parent_id == original.id
    shutil.rmtree(context.home.cache)
    assert all(flags(context, "private").values())
    original.path.unlink()
    assert flags(context, "private") == {copy.id: True}
    unrelated = Transcript().turns("one")
    assert not flags(context, "private")[unrelated.id]


def test_a_private_fork_leaves_its_known_parent_public(context):
    install_samples("claude")
    private = {session.id for session in mark_sessions(context, ["2222", "de54"], private=True)}
    assert {key for key, value in flags(context, "private").items() if value} == private


@pytest.mark.parametrize("flag", ["private", "adopted"])
def test_a_flag_passes_through_continuations_and_copies_that_are_gone(context, flag):
    source = Transcript().turns("one").id
    if flag == "private":
        mark_sessions(context, [source], private=True)
    else:
        source = adopt_file(context, str(save_session(context, source).path)).id
    first = continued(context, source, "codex")
    second = continued(context, first.id, "claude")
    copy = copy_of(second.path).turns("two")
    assert open_session(context, copy.id)[0].parent_id == second.id
    for path in (first.path, second.path):
        os.unlink(path)
    shutil.rmtree(context.home.cache)
    assert flags(context, flag)[copy.id]


def test_a_pi_session_keeps_its_marks_when_its_namesake_goes(context):
    first, second = (Transcript("pi").turns(n).path for n in "ab")
    first = first.rename(first.with_name("2026-01_work.jsonl"))
    mark_sessions(
        context, [str(second.rename(second.with_name("2026-02_work.jsonl")))], private=True
    )
    first.unlink()
    assert flags(context, "private") == {"work": True}


@pytest.mark.parametrize("compacted", [False, True])
def test_a_continuation_adds_no_hit(context, compacted):
    source = Transcript().turns("early")
    if compacted:
        source.node("user", "so far", isCompactSummary=True)
    continued(context, fork_session(context, source.turns("quokka").id).id, "codex")
    assert [hit.session.id for hit in search_sessions(context, "quokka").hits] == [source.id] * 2


def test_a_filter_finds_what_a_fork_inherits_and_no_more(context):
    parent = Transcript().turns("quokka one", "quokka two")
    fork = fork_session(context, fork_session(context, f"{parent.id}@1").id)
    mark_sessions(context, [fork.id], add_tags=["x"])
    hits = search_sessions(context, "quokka tag:x").hits
    assert [(hit.session.id, hit.message) for hit in hits] == [(fork.id, 0), (fork.id, 1)]


def test_forks_of_a_parent_that_is_gone_count_its_history_once(context):
    parent = Transcript().turns("one", "two")
    for _ in range(2):
        fork_session(context, parent.id)
    parent.rewind(2).turns("other")
    assert len(snippets(context, "two")) == 2
    from edgar.sessions.kept import Kept

    parent.path.unlink()
    Kept(context.home).retain(f"claude:{parent.id}")
    assert (gather_stats(context).prompts_by_day.total(), len(snippets(context, "two"))) == (2, 2)


def test_a_fork_with_a_damaged_head_keeps_its_history(context):
    fork = fork_session(context, Transcript().turns("one").id)
    fork.path.write_bytes(b"{cut\n" + fork.path.read_bytes().partition(b"\n")[2])
    assert texts(context, fork.id) == said("one")


def test_a_fork_of_a_loose_file_does_not_change_with_it(context):
    local = Transcript().turns("one")
    loose = save_session(context, local.id).path
    fork = fork_session(context, str(loose))
    loose.write_bytes(Transcript().turns("other").path.read_bytes())
    assert texts(context, fork.id) == said("one")
    assert open_session(context, fork.id)[0].parent_id != local.id


def test_a_replaced_file_is_kept_once_unless_a_fork_needs_the_old(context, home):
    transcript = Transcript().turns("one")
    keep_sessions(context, [transcript.id])
    for topic in range(3):
        os.replace(Transcript().turns(topic).path, transcript.path)
        list_sessions(context)
    assert len(list(home.glob("edgar/kept/*/*/*.jsonl"))) == 1


def test_a_saved_file_that_is_cut_between_lines_is_refused(context):
    path = save_session(context, Transcript().turns("one", "two").id).path
    path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:3]))
    with pytest.raises(EdgarError, match="after 2 of 4 messages"):
        adopt_file(context, str(path))
    assert texts(context, adopt_file(context, str(path), skip_damaged=True).id) == said("one")


def test_a_secret_in_an_edited_path_stays_out_of_the_index(cli, home):
    Transcript().prompt("go").tool({"file_path": f"/x/{(token := secret())}.txt"}, "ok", "Write")
    cli("index")
    assert token.encode() not in Path(home, "edgar/cache/index.db").read_bytes()
