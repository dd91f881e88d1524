"""Shapes from real histories, each in a small home folder of its own."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from edgar.agents.actor import not_a_person
from edgar.search.filters import Filter
from edgar.usecases import serving
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import list_sessions
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.marking import keep_sessions
from edgar.usecases.sessions.prompts import learnable_prompts
from edgar.usecases.sessions.resuming import prepare_resume
from edgar.usecases.sessions.search import search_sessions
from edgar.usecases.sessions.sharing import save_session
from edgar.usecases.sessions.stats import gather_stats
from tests.transcripts import Transcript, conversation, history, install_samples, snippets, texts

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
AGENT = {"CLAUDECODE": "1"}


@pytest.fixture
def case(home, context):
    """Installs a case, with the scratch project as its project, and returns its sessions."""

    def install(name, relocate=True):
        shutil.copytree(CASES / name, home, dirs_exist_ok=True)
        for path in home.rglob("*.jsonl") if relocate else ():
            path.write_text(path.read_text("utf-8").replace("/home/dev/", f"{home}/"), "utf-8")
        for dump in home.rglob("*.db.sql"):
            with closing(sqlite3.connect(dump.with_suffix(""))) as db:
                db.executescript(dump.read_text("utf-8"))
        return list_sessions(context, everything=True)

    return install


def total(context):
    return gather_stats(context).total.total()


def continued(context, name, agent):
    return prepare_resume(context, name, agent, launching=False)


def test_an_accepted_plan_opens_a_turn_but_is_not_typed(case, context):
    (session,) = case("claude-plan-handoff")
    assert (session.title, session.turns) == ("Plan: VAT column", 1)
    assert (texts(context, session.id, "typed"), learnable_prompts(context)) == ([], [])
    assert [hit.kind for hit in search_sessions(context, "floats").hits] == ["context"]


@pytest.mark.parametrize("name", ["claude-plan-handoff", "claude-slash-command-args"])
@pytest.mark.parametrize("agent", ["claude", "codex", "pi", None])
def test_a_request_that_nobody_typed_stays_one_in_a_copy(case, context, name, agent):
    (session,) = case(name)
    if agent:
        copy = continued(context, f"{session.id}@{session.turns}", agent).id
    else:
        copy = adopt_file(context, str(save_session(context, session.id).path)).id

    def requests(name):
        opening = [m.blocks[0] for m in history(context, name) if m.opens_turn]
        return [(block.kind, block.said) for block in opening]

    assert requests(copy) == requests(session.id) != []


def test_a_summary_names_the_session_that_holds_its_record(case, context):
    titles = {session.id[:4]: session.title for session in case("claude-foreign-summary-title")}
    assert titles == {"0cc1": "Login page speed-up", "92eb": "Add VAT to the invoice export"}
    assert [hit.session.id[:4] for hit in search_sessions(context, "speed").hits] == ["0cc1"]


def test_a_command_with_a_task_is_a_request(case, context):
    (session,) = case("claude-slash-command-args")
    assert (session.title, session.turns) == (
        "/plan-feature move the pelican checkout to one page",
        2,
    )
    assert [(hit.turn, hit.kind) for hit in search_sessions(context, "heron").hits] == [
        (2, "command")
    ]
    assert snippets(context, "clear") == []


def test_words_that_are_only_in_the_queue_are_typed(case, context):
    (session,) = case("claude-queued-prompt")
    typed = [
        (m.turn, b.text)
        for m in history(context, session.id)
        for b in m.blocks
        if b.kind == "typed"
    ]
    assert typed == [(1, "Rename the cart module"), (1, "and keep a walrus alias for the old name")]


def test_words_in_a_tools_dialog_are_shown_and_found_but_no_evidence(case, context, cli):
    (session,) = case("claude-typed-in-tool-dialog")
    adopted = adopt_file(context, str(save_session(context, session.id).path))
    for name in (session.id, adopted.id):
        shown = cli("show", name).stdout
        assert "> use the ocelot store, not a dict" in shown
        assert "> until the narwhal job ends" in shown
    assert snippets(context, "ocelot agent:claude") == ["use the ocelot store, not a dict"]
    assert snippets(context, "narwhal agent:claude") == ["until the narwhal job ends"]
    assert [prompt.text for prompt in learnable_prompts(context)] == ["Add a cache"]
    assert list_sessions(context, [Filter("file", "a.py")]) == []


def test_the_reply_of_a_subagent_inside_its_callers_file_is_found(case, context):
    (session,) = case("claude-inline-subagent")
    assert snippets(context, "lemur") == ["The lemur helper is unused."]
    assert (texts(context, session.id), session.turns) == (
        ["Audit the shop", "One finding came back."],
        1,
    )


def test_adopt_takes_whatever_save_wrote(case, context):
    (session,) = case("claude-save-then-adopt-refused")
    adopted = adopt_file(context, str(save_session(context, session.id).path))
    assert conversation(context, adopted.id) == conversation(context, session.id)


def test_a_warm_up_is_no_session_but_its_tokens_count(case, context):
    assert [session.title for session in case("claude-warmup-without-prompt")] == ["prompt alpha"]
    assert (total(context), gather_stats(context).sessions) == (220, 1)


def test_a_programs_sessions_rank_below_the_persons(case, context):
    case("claude-sdk-observer-noise")
    assert len(list_sessions(context, [Filter("is", "scripted")])) == 3
    ranked = [bool(hit.session.scripted) for hit in search_sessions(context, "alpha").hits]
    assert ranked == [False] * 2 + [True] * 6


def test_an_advisors_tokens_count_under_its_model(case, context):
    case("claude-advisor-tokens")
    models = {name: cost.tokens for name, cost in gather_stats(context).ranked("model")}
    assert models == {"claude-opus-4-7": 5500, "claude-sonnet-4-5": 110}


def test_a_relocated_session_belongs_to_its_new_project(case):
    assert [s.project for s in case("claude-relocated", relocate=False)] == ["/home/dev/other"]


def test_a_session_resumes_in_the_latest_folder_that_exists(case, context):
    (session,) = case("claude-project-moved")
    resume = continued(context, session.id, None)
    assert (resume.cwd, resume.id) == (Path("/tmp").resolve(), session.id)


def test_the_sessions_of_removed_worktrees_stay_with_their_project(home, cli):
    def git(*arguments):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    git("init")
    git("commit", "--allow-empty", "-m", "first")
    for tree in (
        "shop/.claude/worktrees/fix",
        "shop.worktrees/feat/vat",
        ".codex/worktrees/ab12/shop",
    ):
        git("worktree", "add", "--detach", home / tree)
        Transcript(cwd=home / tree).turns(tree)
        git("worktree", "remove", home / tree)
    assert [s["project"] for s in cli.json("list", "--project", ".")] == [str(home / "shop")] * 3
    cli("index", "--rebuild")
    assert len(cli.json("list", "--project", ".")) == 3


def test_the_calls_of_a_script_are_shown_as_calls(case, context, cli):
    subagent, caller = sorted(case("codex-default-model"), key=lambda session: not session.caller)
    assert [s.id for s in list_sessions(context, [Filter("file", "cart.py")])] == [caller.id]
    blocks = [block for message in history(context, caller.id) for block in message.blocks]
    calls = [block.name for block in blocks if block.kind == "tool_call"]
    assert calls == ["apply_patch", "exec_command", "spawn_agent", "wait_agent"]
    assert [b.exit_code for b in blocks if b.kind == "tool_result" and b.failed] == [3]
    assert "/root/checker: Mock reply 5." in texts(context, caller.id, "context")
    assert "const patch" not in cli("show", caller.id).stdout
    assert (subagent.title, subagent.turns) == ("Inspect the walrus module", 1)
    assert texts(context, subagent.id) == ["Mock reply 5."]
    assert all(finding["ok"] for finding in cli.json("doctor"))


def test_what_an_app_puts_before_the_request_is_context(case, context):
    sessions = case("codex-request-heading")
    assert {s.title for s in sessions} == {"Round the total", "Centre the button"}
    for session in sessions:
        assert texts(context, session.id, "typed") == [session.title]
        assert len(texts(context, session.id, "context")) == 1


@pytest.mark.parametrize("caller_is_gone", [False, True])
def test_a_subagents_copy_of_its_caller_adds_no_title_and_no_hit(case, context, caller_is_gone):
    sessions = case("codex-forked-subagent-duplicates")
    if caller_is_gone:
        Path(next(session.path for session in sessions if not session.caller)).unlink()
    titles = [
        session.title.partition(" · ")[0] for session in list_sessions(context, everything=True)
    ]
    assert len(set(titles)) == len(titles) == 3 - caller_is_gone
    assert "Check the cart" in titles
    if not caller_is_gone:
        assert [hit.session.caller for hit in search_sessions(context, "tapir").hits] == [None]


def test_a_subagents_copy_of_its_callers_tokens_counts_once(case, context):
    titles = {session.title for session in case("codex-subagent-token-replay")}
    assert (total(context), titles) == (2530, {"prompt alpha", "subtask y", "subtask z"})
    assert len(snippets(context, "bravo")) == 2


def test_an_encrypted_summary_goes_on_only_in_its_own_agent(case, context):
    (session,) = case("codex-encrypted-compaction")
    own = continued(context, f"{session.id}@3", "codex").path.read_text()
    (compacted,) = [r for r in map(json.loads, own.splitlines()) if r["type"] == "compacted"]
    assert compacted["payload"]["replacement_history"][-1]["encrypted_content"] == "opaque"
    assert "long output 1" not in own and "long output 3" in own
    adopted = adopt_file(context, str(save_session(context, session.id).path))
    for name, agent in ((session.id, "claude"), (adopted.id, "codex")):
        other = continued(context, name, agent)
        assert texts(context, other.id, "typed", "reply", "tool_result") == [
            *("Task 1", "Done 1", "Task 2", "Done 2", "Task 3", "long output 3", "Done 3")
        ]
        assert "opaque" not in other.path.read_text()


def test_the_turns_before_an_encrypted_summary_are_cut_to_fit(context):
    transcript = Transcript("codex")
    for turn in range(100):
        transcript.prompt(f"ask {turn}").reply(f"answer {turn} " + "x" * 20_000)
    history_items = [{"type": "compaction", "encrypted_content": "opaque"}]
    transcript.add(type="compacted", payload={"message": "", "replacement_history": history_items})
    resume = continued(context, transcript.turns("last").id, "pi")
    assert 10 < len(texts(context, resume.id, "typed")) < 40
    assert texts(context, resume.id, "typed")[-2:] == ["ask 99", "ask last"]
    assert not any("unlikely to fit" in note for note in resume.notes)


@pytest.mark.parametrize("removed", [False, True])
def test_what_was_kept_from_the_model_reaches_only_the_person(case, context, cli, removed):
    if removed:
        transcript = Transcript("pi").prompt("private diary line")
        target = transcript.leaf
        transcript.reply("noted").turns("two")
        transcript.add(type="context_edit", id="e", parentId=transcript.leaf, targetId=target)
        name = transcript.id
    else:
        name = case("pi-private-output")[0].id
    saved = save_session(context, name).path
    copies = fork_session(context, f"{name}@1").id, adopt_file(context, str(saved)).id
    assert "diary" in cli("search", "--tools", "diary").stdout
    for session in (name, *copies):
        assert "diary" in cli("show", session).stdout
        assert "diary" not in cli("show", session, "--json", env=AGENT).stdout
        assert "diary" not in continued(context, f"{session}@1", "claude").path.read_text()
        with not_a_person("mcp", "it is a test"):
            assert "diary" not in serving.session_page(context, session)
    assert cli.json("search", "--tools", "diary", env=AGENT) == []
    assert "diary" not in cli("list", "--json", env=AGENT).stdout
    assert "diary" not in Path(cli.json("export", name, env=AGENT)["path"]).read_text()
    assert not any("diary" in prompt.text for prompt in learnable_prompts(context))
    # edgar-harness sends a line's content to its model.
    lines = map(json.loads, saved.read_text().splitlines())
    assert "diary" not in str([line.get("content") for line in lines])


def test_a_subagent_in_a_sessions_folder_is_nested(case, context):
    subagent, caller = sorted(case("pi-nested-subagent"), key=lambda session: not session.caller)
    assert (subagent.caller, [s.id for s in list_sessions(context)]) == (caller.key, [caller.id])
    assert (snippets(context, "quokka"), total(context)) == (["The quokka module leaks."], 220)
    assert texts(context, subagent.id, "typed") == []


@pytest.mark.parametrize("beside_version_1", [False, True])
def test_opencodes_second_database_layout_is_read(case, context, beside_version_1):
    if beside_version_1:
        install_samples("opencode")
    sessions = case("opencode-2")
    assert len(sessions) == (3 if beside_version_1 else 1)
    (hit,) = search_sessions(context, "pangolin").hits
    assert texts(context, hit.session.id) == ["Where is the pangolin price list?", "Mock reply 1."]


def test_opencodes_files_are_read_and_listed_once(case, context, home):
    (session,) = case("opencode-json-storage")
    assert texts(context, session.id) == [
        "Why does the axolotl import fail?",
        "The header row is missing.",
    ]
    dump = (CASES / "opencode-2/.local/share/opencode/opencode.db.sql").read_text("utf-8")
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db:
        db.executescript(dump.replace("ses_d53306adcffeFABJGWke3B6Z1g", session.id))
    assert [(s.id, Path(s.path).name) for s in list_sessions(context)] == [
        (session.id, "opencode.db")
    ]


def test_keeping_all_keeps_the_tokens_of_helpers(case, context, home):
    case("claude-warmup-without-prompt")
    before = total(context)
    keep_sessions(context)
    shutil.rmtree(home / ".claude")
    assert (total(context), len(list_sessions(context))) == (before, 1)
