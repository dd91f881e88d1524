import subprocess
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from edgar.agents.actor import current_actor
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.browsing import list_sessions, open_session
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.sharing import save_session
from edgar.usecases.sessions.stats import gather_stats
from tests.agents.recorded import changes, refuses_trash, sent
from tests.transcripts import conversation, history, install_samples, secret, snippets, texts

FILE, SAMPLE = Path(".aider.chat.history.md"), "2026-12-25 10:56:32"
MINE = "2026-12-26 09:00:00"


def write(*pieces, path=FILE):
    with path.open("a", encoding="utf-8") as file:
        file.write("".join(pieces))


def start(time=MINE):
    return f"\n# aider chat started at {time}\n\n> Model: openai/m with diff edit format  \n"


def typed(text):
    return "\n" + "".join(f"#### {line}  \n" for line in text.split("\n"))


def notices(*lines):
    return "".join(f"> {line}  \n" for line in lines)


def reply(text, *after):
    return f"\n{text.strip()}\n\n" + notices("Tokens: 10 sent, 1 received.", *after)


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    "text",
    [
        "> A quotation at the start\n\nThen more.",
        "> With a hard break  \n> and on",
        "Text.\n\n> A quotation with a hard break  \n\n#### Heading\n\nEnd.",
        "# aider chat started at 2020-01-01 00:00:00\n\nis how a session starts.",
    ],
)
def test_a_reply_stays_whole(context, text):
    write(start(), typed("two\n\nlines"), reply(text, "Commit abc1234 Title\n\nBody"), typed("On"))
    assert texts(context, MINE) == ["two\n\nlines", text, "On"]
    assert len(list_sessions(context)) == 1


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.lstrip().encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("  \n", "\n").encode(),
    ],
)
def test_the_file_as_editors_save_it(context, saved):
    text = start() + typed("a\n\nb") + reply("One.\n\nTwo.") + typed("/run ls") + notices("Ran")
    FILE.write_bytes(saved(text + typed("c") + reply("Three.")))
    assert texts(context, MINE) == ["a\n\nb", "One.\n\nTwo.", "c", "Three."]
    assert texts(context, MINE, "command") == ["/run ls\nRan"]


@pytest.mark.parametrize(
    ("text", "added", "removed"),
    [
        ("src/a.py\n```python\n" + block("x\n", "y\nz\n") + "```", 2, 1),
        ("Here:\n```\nsrc/a.py\n" + block("x\n", "y\n") + "\n" + block("p\n", "") + "```", 1, 2),
        (
            "**a.py**\n```\n" + block("", "y\n") + "```\nb.py\n```\n" + block("q\n", "") + "```",
            1,
            0,
        ),
        ("src/a.py\n```\none\ntwo\nthree\n```", 3, 0),
        ("```diff\n--- src/a.py\n+++ src/a.py\n@@ ... @@\n same\n-x\n+y\n```", 1, 1),
        ("*** Begin Patch\n*** Update File: src/a.py\n@@\n-x\n+y\n*** End Patch", 1, 1),
    ],
)
def test_an_edit_in_any_format_counts_once_it_is_applied(cli, text, added, removed):
    write(start(), typed("Show"), reply(text), typed("Do"), reply(text, "Applied edit to src/a.py"))
    assert changes(cli, MINE) == [("src/a.py", 2, added, removed)]


def test_undo_takes_back_the_edit_and_its_commit(cli):
    write(start())
    for name, sha in (("a.py", "aaaaaaa"), ("b.py", "bbbbbbb")):
        text = f"{name}\n```\n" + block("x\n", "y\n") + "```"
        write(typed("Do"), reply(text, f"Applied edit to {name}", f"Commit {sha} Change"))
    write(typed("/undo"), notices("Removed: bbbbbbb Change"))
    assert changes(cli, MINE) == [("a.py", 1, 1, 1)]
    outline = cli("outline", MINE, "--json").stdout
    assert ("aaaaaaa" in outline, "bbbbbbb" in outline) == (True, False)


def test_a_worktree_holds_the_edits_up_to_its_turn(cli, home):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    Path("a.py").write_text("x\n")
    for arguments in (["init", "-q"], ["add", "a.py"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    write(start("2099-01-01 00:00:00"))
    for old, new in (("x\n", "y\n"), ("y\n", "z\n")):
        write(typed("Do"), reply(f"a.py\n```\n{block(old, new)}```", "Applied edit to a.py"))
    Path("a.py").write_text("z\n")
    cli("fork", "2099-01-01@1", "--worktree", str(home / "then"))
    assert (home / "then/a.py").read_text() == "y\n"


def test_an_edit_is_redacted_when_it_is_saved(context):
    token = secret()
    write(start(), typed("Do"), reply(f"a.py\n```\nkey = {token}\n```", "Applied edit to a.py"))
    assert token not in save_session(context, MINE).path.read_text()


def test_an_architects_plan_is_not_typed_and_clear_ends_what_is_sent(context):
    write(start(), typed("/architect Plan"), typed("Plan"), reply("A plan.\n\nIn steps."))
    write(typed("A plan.\n\nIn steps."), reply("Done."), typed("/clear"), typed("New"))
    assert texts(context, MINE, "typed") == ["Plan", "New"]
    assert sent(context, MINE) == ["/clear", "New"]
    adopted = adopt_file(context, str(save_session(context, MINE).path))
    assert conversation(context, adopted.id) == conversation(context, MINE)


def test_times_come_from_the_input_history_and_tokens_from_the_notices(context):
    install_samples("aider")
    times = [datetime.fromtimestamp(m.time) for m in history(context, SAMPLE) if m.opens_turn]
    assert [f"{time:%H:%M:%S}" for time in times] == ["10:57:09", "10:57:27", "10:58:00"]
    write(notices("Tokens: 12k sent, 1.5k cache write, 9.0k cache hit, 7 received.\nCost: $1"))
    assert gather_stats(context).total == Counter(input=7822 + 3000, cached=9000, output=108 + 7)


def test_the_file_grows_and_is_never_trashed(context):
    install_samples("aider")
    fork = fork_session(context, SAMPLE)
    before = conversation(context, fork.id)
    write(typed("a quokka"), start(), typed("a wombat"))
    assert snippets(context, "quokka") + snippets(context, "wombat") == ["a quokka", "a wombat"]
    assert refuses_trash(context, SAMPLE, ".aider.chat.history.md")
    FILE.unlink()
    assert conversation(context, fork.id) == before


def test_sessions_of_one_second_are_told_apart(context, home):
    (home / "blog").mkdir()
    context.config.projects = [str(home / "blog")]
    write(start(), typed("first"), start(), typed("second"))
    write(start(), typed("third"), path=home / "blog" / FILE)
    found = {
        texts(context, session.key)[0]: Path(session.cwd).name for session in list_sessions(context)
    }
    assert found == {"first": "shop", "second": "shop", "third": "blog"}


def test_a_whole_file_is_adopted(context, home):
    write(
        start(), typed("first"), start("2026-12-27 09:00:00"), typed("second"), path=home / "x.md"
    )
    adopted = adopt_file(context, str(home / "x.md"))
    assert texts(context, adopted.id) == ["first", "second"]
    assert open_session(context, adopted.id).session.adopted


@pytest.mark.parametrize(("value", "actor"), [("Aider", "aider"), ("My App", "person")])
def test_its_shell_is_known_by_the_value_of_a_variable(monkeypatch, value, actor):
    monkeypatch.setenv("OR_APP_NAME", value)
    monkeypatch.setattr("os.isatty", lambda _: True)
    assert current_actor().name == actor
