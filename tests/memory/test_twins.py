"""When two texts are one fact, and which facts can be rivals: case, and paths."""

import sqlite3
from contextlib import closing
from hashlib import blake2b

import pytest

from edgar.base.errors import EdgarError
from edgar.memory import digests, schema
from edgar.memory.overlap import can_compete
from edgar.usecases.memory import changing, editing, purging

SAFE, FORCED = "Delete branches with git branch -d", "Delete branches with git branch -D"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SAFE, FORCED),
        (FORCED, SAFE),
        ("Name the field `userId`", "Name the field `userID`"),
        ("Format the stamp with %m", "Format the stamp with %M"),
        ("The shell reads $path", "The shell reads $PATH"),
        ("The entry is src/App.tsx", "The entry is src/app.tsx"),
    ],
)
def test_case_that_a_program_reads_makes_another_fact(memory, first, second):
    old, new = memory.add(first), memory.add(second)
    assert (new.status, new.replaces) == ("pending", (old.id,))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FORCED, "delete BRANCHES with git branch -D."),
        (SAFE, SAFE.upper()),
        ("Our CI/CD is Built-In to Node.js", "our ci/cd is built-in to node.js"),
    ],
)
def test_the_case_of_prose_makes_a_repeat(memory, first, second):
    assert memory.add(first).id == memory.add(second).id


def test_a_purge_spares_the_fact_with_the_other_option(context, memory):
    safe, forced = memory.add(SAFE), memory.add(FORCED)
    purging.purge(context, safe.id)
    assert memory.get(forced).text == FORCED


def test_hashes_of_format_1_still_know_a_text_with_a_capital_option(context, memory):
    gone = "Compile with -O"
    context.home.data.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(context.home.data / "memory.db", isolation_level=None)) as db:
        schema.migrate(db, to=1)
        key = bytes.fromhex(digests.own_salt(db))
        for text, purged in ((FORCED, False), (gone, True)):
            digest = blake2b(text.lower().encode(), key=key, digest_size=16).hexdigest()
            db.execute(
                "INSERT INTO facts (text, digest, kind, project, provenance, undone, purged, "
                "created) VALUES (?, ?, 'fact', 0, 'person', 0, ?, 1)",
                ("" if purged else text, digest, purged),
            )
    for text in (FORCED, gone):
        with pytest.raises(EdgarError, match="cannot be proposed again"):
            memory.propose(text)
    assert memory.propose(SAFE).status == "pending"


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("services/billing/**", "services/mail/**", False),
        ("services/billing/", "services/**", True),
        ("services/*/api", "services/mail", True),
        ("*.py", "*.ts", False),
        ("*.{ts,tsx}", "web/**/*.tsx", True),
        ("*.py", "web/", True),
        ("src/*.py", "src/deep/*.py", False),
        ("test_*.py", "*_slow.py", True),
        ("api/", "web/", False),
        ("tests/", "src/**", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("docs/a.md", "docs/b.md", False),
    ],
)
def test_which_patterns_overlap(a, b, expected):
    assert can_compete([a], [b]) == can_compete([b], [a]) == expected


def test_only_facts_for_the_same_files_are_rivals(memory):
    memory.add("Test with vitest")
    billing = memory.add("Test with jest", paths=["billing/**"])
    mail = memory.add("Test with mocha", paths=["mail/**"])
    assert (billing.status, mail.status) == ("active", "active")
    assert memory.add("Test with jasmine", paths=["mail/**/*.ts"]).replaces == (mail.id,)


def test_a_rival_is_found_behind_many_facts_for_other_paths(memory):
    first = memory.add("Indent with tabs")
    for number in range(40):
        memory.add("Indent with spaces", paths=[f"part{number}/**"])
    assert memory.add("Indent with spaces").replaces == (first.id,)


def test_the_same_text_for_other_paths_is_another_fact(context, memory):
    text = "Amounts are in cents"
    everywhere, billing = memory.add(text), memory.add(text, paths=["billing/**"])
    mail = memory.propose(text, paths=["mail/**"])
    memory.add(text, paths=["shop/**"])
    changing.confirm(context, mail.id)
    assert memory.add(text, paths=["billing/**"]).id == billing.id
    assert memory.get(everywhere).paths == ()
    assert memory.texts() == [text] * 4


def test_other_paths_do_not_get_round_a_no(context, memory):
    changing.reject(context, memory.propose("Skip the review").id)
    with pytest.raises(EdgarError, match="cannot be proposed again"):
        memory.propose("Skip the review", paths=["**"])


def test_a_line_with_new_words_and_paths_leaves_its_twin_alone(context, memory):
    twin = memory.add("Amounts are in cents", paths=["billing/**"])
    memory.add("Round half up", paths=["billing/**"])
    draft = editing.begin_edit(context)
    text = draft.path.read_text("utf-8")
    before, after = text.split("Round half up")
    after = after.replace("billing/**", "mail/**", 1)
    draft.path.write_text(before + twin.text + after, "utf-8")
    editing.apply_edit(context, editing.plan_edit(draft))
    assert memory.get(twin).paths == ("billing/**",)
    assert memory.texts() == [twin.text] * 2
