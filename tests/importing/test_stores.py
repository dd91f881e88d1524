import hashlib
import json
import sqlite3
from contextlib import closing

from edgar.agents.claude.memory import folder_name
from edgar.memory.importers.collecting import OTHER_PROJECT
from edgar.usecases.memory.importing import find_importable


def test_claude_code(home, context, write, imported):
    folder = f".claude/projects/{folder_name(home / 'shop')}/memory"
    write(f"{folder}/MEMORY.md", "- [Tabs](tabs.md) — indentation\n- The VPN is slow\n")
    note = "---\nname: n\ndescription: {}\nmetadata:\n  type: {}\n---\n\n{}\n"
    write(f"{folder}/tabs.md", note.format("Tabs", "feedback", "Indent with tabs."))
    write(f"{folder}/board.md", note.format("Board: the wall: left", "reference", ""))
    write(f"{folder}/debugging.md", "## Gotchas\n- Clear the cache first\n")
    write("secret.txt", "not for import")
    (home / folder / "link.md").symlink_to(home / "secret.txt")

    assert [(s.format, s.new) for s in find_importable(context).found] == [("Claude Code", 4)]
    facts, [skipped] = imported(home / folder / "MEMORY.md")
    assert facts == {
        "The VPN is slow": "project fact",
        "Indent with tabs.": "project preference",
        "Board: the wall: left": "project reference",
        "Gotchas: Clear the cache first": "project lesson",
    }
    assert "link that leaves" in skipped
    assert [source.new for source in find_importable(context).found] == [0]


def test_a_long_note_in_a_moved_folder_is_split(home, context, write, imported):
    write(".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    paragraphs = [f"Step number {number} needs care. " * 10 for number in range(20)]
    front = "---\nname: n\ndescription: How to deploy\ntype: feedback\n---\n"
    write("notes/deploy.md", front + "\n\n".join(paragraphs))
    [source] = find_importable(context).found
    facts, skipped = imported(source.path)
    assert not skipped and all(text.startswith("How to deploy (part ") for text in facts)
    assert all(paragraph.strip() in "".join(facts) for paragraph in paragraphs)


def test_codex(home, write, imported):
    write(
        ".codex/memories/memory_summary.md",
        "v1\n\n## User preferences\n- Short answers\n\n## What's in Memory\n- shop: carts\n",
    )
    group = """
        # Task Group: {0}
        scope: all of it
        applies_to: cwd={1}; reuse_rule=safe

        ## Task 1: look around

        ### keywords

        - cart, total

        ## Failures and how to do differently

        - Seed the {0} database first [Task 1]
    """
    write(
        ".codex/memories/MEMORY.md",
        group.format("shop", home / "shop/api") + group.format("blog", home / "blog"),
    )
    assert imported(home / ".codex/memories") == (
        {
            "User preferences: Short answers": "global preference",
            "Task Group: shop > Failures and how to do differently: "
            "Seed the shop database first": "project lesson",
        },
        [OTHER_PROJECT],
    )


def test_edgar_harness_with_its_journal_in_use(home, write, imported):
    ours = "project:" + hashlib.sha256(bytes(home / "shop")).hexdigest()[:12]
    (home / ".edgar").mkdir()
    with closing(sqlite3.connect(home / ".edgar/memory.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE facts (id INTEGER PRIMARY KEY, scope, text, provenance, status)")
        db.executemany(
            "INSERT INTO facts VALUES (NULL, ?, ?, 'user', ?)",
            [
                (ours, "Money is in cents", "active"),
                (ours, "Deploy on Fridays", "forgotten"),
                ("global", "Short answers", "pending"),
                ("project:0123456789ab", "The blog is static", "active"),
            ],
        )
        assert imported("~/.edgar/memory.db") == (
            {"Money is in cents": "project fact", "Short answers": "global fact"},
            ["is forgotten there", OTHER_PROJECT],
        )
        assert list(imported("~/.edgar", any_project=True)[0]) == ["The blog is static"]


def test_cindy(home, write, imported):
    shard = "---\ntitle: T\ndescription: >-\n  {}\ntype: {}\nupdatedAt: 2026-13-45\n---\nBody\n"
    for name in ("shop", "blog"):
        folder = f"app/owners/ann/maker-memory/{name}"
        write(f"{folder}/meta.json", json.dumps({"absPath": str(home / name)}))
        write(f"{folder}/feedback_small.md", shard.format(f"Small\n  {name} commits", "feedback"))
        write(f"{folder}/digest_week.md", shard.format("The week", "digest"))
        write(f"{folder}/user_broken.md", "---\ntitle: [\n---\n")
        write(f"{folder}/MEMORY.md", "## feedback\n- [feedback_small.md] T — Small commits\n")
    facts, skipped = imported(home / "app")
    assert facts == {"Small shop commits": "project preference"}
    assert [reason.split()[0] for reason in skipped] == ["belongs", "is", "has"]


def test_codies_memory(home, write, imported):
    def record(path, type, title, body, **fields):
        fields = {"id": path.rpartition("/")[2], "title": title, "type": type, **fields}
        lines = "".join(f"{name}: {value}\n" for name, value in fields.items())
        write(f".memory/codie/{path}-slug.md", f"---\n{lines}---\n\n{body}\n")

    registry = {"projects": [{"slug": "store", "working_dir": str(home / "shop")}]}
    write(".memory/codie/registry/projects.yaml", json.dumps(registry))
    write(".memory/codie/identity/user.md", "---\ntitle: U\ntype: identity\n---\n- Likes tea\n")
    record("procedural/lessons/LS-G0001", "lesson", "Read first", "Read first.", scope="global")
    record("projects/store/decisions/DC-0001", "decision", '"Caf\\u00e9 prices"', "Use cents.")
    record("projects/store/lessons/LS-0001", "lesson", "Old", "Old", status="archived")
    record("projects/store/inbox/IN-20260304-00ab", "inbox", "No", "No", gate="discard")
    record("projects/store/sessions/SS-20260304-00ab", "session", "Monday", "Worked")
    record("projects/blog/lessons/LS-0001", "lesson", "Static", "Static")
    facts, skipped = imported("~/.memory/codie")
    assert facts == {
        "Read first.": "global lesson",
        "Likes tea": "global preference",
        "Café prices: Use cents.": "project decision",
    }
    assert len(skipped) == 4
    assert imported("~/.memory/codie/projects/blog")[0] == {"Static": "project lesson"}


def test_kiyo(context, write, imported):
    write(
        "shop/.kiyo/memory/decisions.md",
        """
        # Decisions

        ## MEM-DEC-0001 — Cents

        - **record_type**: decision
        - **status:** `APPROVED`
        - statement: Prices are held
          as integer cents.
        - verification_status: STALE

        ### Evidence notes

        - looked at: cart.py

        ## MEM-DEC-0002 — Floats

        - record_type: decision
        - status: REVOKED
        - statement: Prices are floats.

        ## <ID> — <title>

        - record_type: <type>
        - statement: <the claim>
        """,
    )
    assert imported(".kiyo") == (
        {"Prices are held as integer cents.": "project decision"},
        ["is revoked there", "is a template that was not filled in"],
    )
    [source] = find_importable(context).found
    assert (source.format, source.facts) == ("Kiyo", 1)
