import re
import textwrap

import pytest

from edgar.base.editor import editor_command
from edgar.base.errors import EdgarError
from edgar.usecases.memory import changing, editing, history

AWKWARD = [
    "Comments open with <!-- and  footnotes look like [12] in our hand-written release notes",
    "[3] is the first step\n\n- then a list\n  | a table |\n## global\n-->",
    "Pipe the output of the build through sort | uniq - never through # comments or * globs",
]


def edit(context, change):
    draft = editing.begin_edit(context)
    saved = change(draft.path.read_text("utf-8"))
    draft.path.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    return editing.apply_edit(context, editing.plan_edit(draft))


def without(fact):
    return lambda text: text.replace(f"- [{fact.id}] {fact.text}\n", "")


def wrap(width, indent):
    def fill(line):
        return textwrap.fill(line[0], width, subsequent_indent=indent)

    return lambda text: re.sub(r"(?m)^- .*", fill, text)


def test_all_four_edits_are_one_operation(context, memory):
    changed, deleted, moved, kept = memory.fill(4)

    def change(text):
        text = without(moved)(without(deleted)(text)).replace(changed.text, "Ship daily")
        return f"{text}- [{moved.id}] {moved.text}\n- Answer briefly\n"

    assert "1 added, 1 changed, 1 moved, 1 forgotten" in edit(context, change).message
    assert memory.texts() == [moved.text, kept.text, "Ship daily", "Answer briefly"]
    assert [memory.get(f).status for f in (changed, deleted)] == ["superseded", "forgotten"]
    assert memory.get(moved).scope == "global"
    history.undo(context)
    assert [memory.get(fact) for fact in (changed, deleted, moved, kept)] == [
        changed,
        deleted,
        moved,
        kept,
    ]
    assert not list((context.home.data / "drafts").iterdir())


SAVES = {
    "as it is": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": str.rstrip,
    "blank lines and trailing spaces": lambda text: text.replace("\n", "  \n\n"),
    "headings": lambda text: text.replace("\n## project", "\n# Project:"),
    "stars": lambda text: text.replace("\n- ", "\n*   "),
    "escaped ids": lambda text: re.sub(r"(?m)^- \[(\d+)\]", r"- \\[\1\\]", text),
    "no comment": lambda text: text.split("-->\n", 1)[1],
    **{f"wrapped at {width}": wrap(width, "  ") for width in (24, 31, 40, 55)},
    "wrapped flush": wrap(72, ""),
}


@pytest.mark.parametrize("save", SAVES)
def test_saving_changes_nothing_however_it_is_saved(context, memory, save):
    assert [memory.add(text).text for text in AWKWARD] == memory.texts() == AWKWARD
    assert edit(context, SAVES[save]).message == "Nothing was changed."
    assert len(history.log(context)) == len(AWKWARD)


@pytest.mark.parametrize("indent", ["  ", "\t", ""])
def test_a_new_fact_may_wrap(context, memory, indent):
    fact = "Every release is signed with the hardware key that is kept in the office safe"
    edit(context, lambda text: wrap(50, indent)(f"{text}- {fact}\n"))
    assert memory.texts() == [fact]


def test_new_lines_meet_the_set_as_saved(context, memory):
    tabs = memory.add("Indent Python files with tabs")
    new = "## project\n- Indent Python files with spaces\n- Indent Python files with two spaces\n"
    edit(context, lambda text: without(tabs)(text) + new)
    assert memory.texts() == ["Indent Python files with spaces"]
    assert memory.texts("pending") == ["Indent Python files with two spaces"]


def test_a_changed_line_supersedes_and_names_a_new_rival(context, memory):
    memory.add("Indent Python files with tabs")
    [other] = memory.fill(1)
    outcome = edit(
        context, lambda text: text.replace(other.text, "Indent Python files with spaces")
    )
    assert len(memory.texts()) == 2 and "much like the active [1]" in outcome.message


def test_texts_can_be_swapped_back_and_forth(context, memory):
    a, b = (fact.text for fact in memory.fill(2))
    for _ in range(4):
        edit(context, lambda text: text.replace(a, "@").replace(b, a).replace("@", b))
        assert memory.texts() == [a, b]


def test_swapped_texts_and_removed_ids_lose_nothing(context, memory):
    a, b, c = memory.fill(3)
    edit(context, lambda _: f"## project\n- [{a.id}] {b.text}\n- [{b.id}] {a.text}\n- {c.text}\n")
    assert memory.texts() == [a.text, b.text, c.text]


def test_a_line_changed_into_another_leaves_one_fact(context, memory):
    a, b = memory.fill(2)
    edit(context, lambda text: text.replace(a.text, b.text))
    assert (memory.texts(), memory.get(a).superseded_by) == ([b.text], b.id)


def test_what_changed_meanwhile_is_left_alone_and_no_words_are_lost(context, memory):
    forgotten, reworded, pinned = memory.fill(3)

    def change(text):
        memory.add("Deploy on Fridays")
        changing.forget(context, forgotten.id)
        changing.reword(context, reworded.id, "Their words")
        changing.pin(context, pinned.id)
        return without(pinned)(text).replace(reworded.text, "My version")

    assert "changed meanwhile" in edit(context, change).message
    assert memory.texts() == [pinned.text, "Deploy on Fridays", "Their words"]
    assert memory.texts("pending") == ["My version"]


@pytest.mark.parametrize(
    "bad",
    [
        b"stray words",
        b"## other",
        b"- [99] unknown",
        b"- [1] twice",
        b"<!-- open",
        b"- caf\xe9",
        b"- " + b"long " * 500,
    ],
    ids=lambda bad: str(bad[:12]),
)
def test_what_is_not_understood_is_reported_by_line_and_kept(context, memory, bad):
    [fact] = memory.fill(1)
    saved = f"## project\n- Ship daily\n- [1] {fact.text}\n".encode() + bad
    with pytest.raises(EdgarError, match="line 4"):
        edit(context, lambda _: saved)
    assert memory.texts() == [fact.text]
    draft = editing.begin_edit(context, resume=True)
    assert draft.path.read_bytes() == saved
    draft.path.write_bytes(saved.removesuffix(bad))
    editing.apply_edit(context, editing.plan_edit(draft))
    assert memory.texts() == [fact.text, "Ship daily"]


def test_an_empty_file_changes_nothing_but_a_deleted_section_forgets(context, memory):
    memory.fill(2)
    memory.add("Answer briefly", everywhere=True)
    edit(context, lambda _: "\ufeff \n")
    assert len(memory.texts()) == 3
    edit(context, lambda text: text[text.index("## global") :])
    assert memory.texts() == ["Answer briefly"]


def test_a_failing_editor_changes_nothing_and_keeps_the_words(cli, memory, editor):
    editor("path.write_text(text + '- Ship daily'); sys.exit(3)")
    assert "exit code 3" in cli("memory", "edit", code=1).stderr
    assert memory.texts() == []
    editor("")
    cli("memory", "edit", "--resume")
    assert memory.texts() == ["Ship daily"]


def test_forgetting_more_than_five_asks_first(cli, memory, editor, terminal):
    memory.fill(6)
    editor("text = '## project'")
    assert "--yes" in cli("memory", "edit", code=1).stderr
    child = terminal("edit")
    child.expect_exact("forgets 6 facts. Go ahead? [y/N]")
    child.sendline("")
    child.expect_exact("Nothing was changed")
    assert len(memory.texts()) == 6
    cli("memory", "edit", "--yes")
    history.undo(memory.context)
    changing.forget(memory.context, 1)
    cli("memory", "edit")
    assert memory.texts() == []


def test_the_editor_has_the_terminal_and_is_offered_again(memory, editor, terminal):
    editor("text = '## project\\n' + input('editing> ')")
    child = terminal("edit")
    for wait, keys in [("editing>", "oops"), ("again? [y/N]", "y"), ("editing>", "- Ship daily")]:
        child.expect_exact(wait)
        child.sendline(keys)
    child.expect_exact("1 added")
    assert memory.texts() == ["Ship daily"]


def test_visual_comes_first_and_no_shell_runs_it(editor, monkeypatch):
    editor("")
    python, script, _ = editor_command()
    monkeypatch.setenv("VISUAL", f'"{python}" $HOME; "a b"')
    assert editor_command() == [python, "$HOME;", "a b"]
    assert script.endswith("my editor.py")
    monkeypatch.setenv("VISUAL", "no-such-editor -w")
    with pytest.raises(EdgarError, match="`no-such-editor` was not found"):
        editor_command()


@pytest.mark.parametrize("joint", [" - ", "\n  "])
def test_a_fact_that_ran_into_another_is_reported_and_not_forgotten(context, memory, joint):
    first, second = memory.fill(2)
    with pytest.raises(EdgarError, match=rf"line \d+: \[{first.id}\] has run into"):
        edit(context, lambda text: text.replace(f"\n- [{first.id}]", f"{joint}[{first.id}]"))
    assert memory.texts() == [first.text, second.text]


def test_a_comment_under_a_fact_is_no_part_of_it(context, memory):
    [fact] = memory.fill(1)
    noted = edit(context, lambda text: text.replace(fact.text, f"{fact.text}\n  <!-- ask Ann -->"))
    assert noted.message == "Nothing was changed."


def test_wrapping_puts_no_space_into_chinese_or_japanese(context, memory):
    edit(context, lambda text: f"{text}- 提交之前，\n  先运行\n  make check\n")
    assert memory.texts() == ["提交之前，先运行 make check"]
