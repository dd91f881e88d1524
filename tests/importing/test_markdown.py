import pytest

from edgar.base.context import Context
from edgar.usecases.memory.adding import add
from edgar.usecases.memory.exporting import export_into, export_markdown
from edgar.usecases.memory.importing import import_path

INSTRUCTIONS = """\
# CLAUDE.md

This file provides guidance to an agent in this repository.

@docs/more.md
<!-- a note to the authors -->

The shop sells teapots
in three countries.

## Code style

* Prices are `Decimal`,
  never floats
* **Tests**:
  - live beside the code
1. [ ] 注释使用中文

## Never

- Push to main
- Don't skip the hooks

## Commands

The hooks are slow. Before a commit, run:

```sh
make lint
```

```python
print("an example")
```

| Command | Purpose |
|---|---|
| `make db` | resets the database |

<important>
- The CI password is hunter2
</important>
"""
FACTS = {
    "The shop sells teapots in three countries.": "project fact",
    "Prices are `Decimal`, never floats": "project preference",
    "Tests: live beside the code": "project preference",
    "注释使用中文": "project preference",
    "Never: Push to main": "project fact",
    "Don't skip the hooks": "project fact",
    "The hooks are slow.": "project fact",
    "Before a commit, run: `make lint`": "project fact",
    "Command: `make db`; Purpose: resets the database": "project fact",
    "The CI password is [redacted]": "project fact",
}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_each_statement_stands_alone(home, imported, encoding, newline):
    pasted = INSTRUCTIONS.replace("## Never", "##\xa0\x1b[1mNever\x1b[0m  ")
    (home / "shop/CLAUDE.md").write_text(pasted, encoding, newline=newline)
    facts, skipped = imported("CLAUDE.md")
    assert facts == FACTS
    assert [reason.split()[0] for reason in skipped] == ["says", "includes", "is"]


def test_the_command_names_sources_and_is_one_undo(cli, write):
    write("shop/AGENTS.md", f"# Rules\n\n- Use tabs\n- Ship on Mondays\n- {'word ' * 500}\n")
    [found] = cli.json("memory", "import")
    assert (found["format"], found["facts"], found["new"]) == ("Markdown", 3, 3)
    assert cli.json("memory", "list") == []

    result = cli.json("memory", "import", "AGENTS.md")
    assert [fact["source"] for fact in result["pending"]] == ["AGENTS.md:3", "AGENTS.md:4"]
    assert "the limit" in result["skipped"][0]["reason"]
    assert "AGENTS.md:5" in result["message"]
    cli("memory", "undo")
    assert cli.json("memory", "list") == []


def test_an_agent_cannot_import(cli, write):
    write("shop/AGENTS.md", "- Use tabs\n")
    refused = cli("memory", "import", "AGENTS.md", env={"CLAUDECODE": "1"}, code=1)
    assert "Only a person" in refused.stderr


def test_instructions_for_all_projects_are_global(write, imported):
    path = write(".claude/CLAUDE.md", "- Answer briefly\n")
    assert imported(path)[0] == {"Answer briefly": "global fact"}


@pytest.mark.parametrize("into", [False, True])
def test_a_teammate_gets_an_export_word_for_word(home, context, write, into):
    kinds = {
        "tabs": "fact",
        "# Not a heading\n\n- one\n    - two\n<!-- edgar:end -->": "decision",
        "You are Teapot, the shop's assistant": "identity",
    }
    for text, kind in kinds.items():
        add(context, text, kind=kind)
    if into:
        write("shop/AGENTS.md", "Releases are on Mondays.\n")
        export_into(context, "AGENTS.md")
        kinds["Releases are on Mondays."] = "fact"
    else:
        write("shop/AGENTS.md", export_markdown(context))
    pending = import_path(Context(home / "teammate"), "AGENTS.md").pending
    assert {fact.text: fact.kind for fact in pending} == kinds


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.md", b"caf\xe9 au lait", "not valid UTF-8"),
        ("notes.md", b"abc\0\0\0def", "not text"),
        ("notes.md", b"a" * 5 * 2**20, "over 4 MiB"),
        ("export.json", b"{}", "memory restore"),
        ("memory.db", b"SQLite format 3\0" + b"x" * 4096, "damaged"),
        ("empty/.keep", b"", "holds no memory"),
    ],
    ids=range(6),
)
def test_a_wrong_source_gets_its_cause(home, cli, name, content, cause):
    path = home / "shop" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    assert cause in cli("memory", "import", name.partition("/")[0], code=1).stderr


@pytest.mark.parametrize(
    ("markdown", "facts"),
    [
        ("## Don'ts\n### Git\n- Rewrite history", ["Don'ts: Rewrite history"]),
        ("## Avoid\n- Code with no tests\n- No mocks", ["Avoid: Code with no tests", "No mocks"]),
        ("## Deprecated\n- Call `fetch2` for HTTP", ["Deprecated: Call `fetch2` for HTTP"]),
        ("Never do the following.\n\n- Drop a table", ["Never do the following: Drop a table"]),
        (
            f"{'Data is precious. ' * 12}You must never:\n- Drop a table",
            [("Data is precious. " * 12).strip(), "You must never: Drop a table"],
        ),
        ("## Billing\n- Uses port 3000", ["Billing: Uses port 3000"]),
        (
            "# Python\n## Frontend\n### Tools\n- Use pnpm\n- The frontend is small",
            ["Frontend: Use pnpm", "The frontend is small"],
        ),
        ("## Release steps\n1. Tag it\n1. Push it", ["Release steps: 1. Tag it 2. Push it"]),
        ("## Rules\n1. Use tabs\n2. Ship daily", ["Use tabs", "Ship daily"]),
    ],
    ids=range(9),
)
def test_a_statement_keeps_what_gives_it_its_meaning(write, imported, markdown, facts):
    assert list(imported(write("shop/CLAUDE.md", markdown))[0]) == facts
