import re

import pytest

from edgar.base.context import Context
from edgar.memory.anchors import anchor_of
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
    "**Tests**:\n- live beside the code": "project preference",
    "注释使用中文": "project preference",
    "Never: Push to main": "project fact",
    "Never: Don't skip the hooks": "project fact",
    "Commands: The hooks are slow. Before a commit, run:\n```sh\nmake lint\n```\n"
    '```python\nprint("an example")\n```': "project fact",
    "Commands: Command: `make db`; Purpose: resets the database": "project fact",
    "Commands: The CI password is [redacted]": "project fact",
}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_each_statement_stands_alone(home, imported, encoding, newline):
    pasted = INSTRUCTIONS.replace("## Never", "##\xa0\x1b[1mNever\x1b[0m  ")
    (home / "shop/CLAUDE.md").write_text(pasted, encoding, newline=newline)
    facts, skipped = imported("CLAUDE.md")
    assert facts == FACTS
    assert [reason.split()[0] for reason in skipped] == ["says", "includes"]


def test_the_command_names_sources_and_is_one_undo(cli, write):
    write("shop/AGENTS.md", "# Rules\n\n- Use tabs\n- Ship on Mondays\n- @gone.md\n")
    [found] = cli.json("memory", "import")
    assert (found["format"], found["facts"], found["new"]) == ("Markdown", 2, 2)
    assert cli.json("memory", "list") == []

    result = cli.json("memory", "import", "AGENTS.md")
    assert [fact["source"] for fact in result["pending"]] == ["AGENTS.md:3", "AGENTS.md:4"]
    assert "missing" in result["skipped"][0]["reason"]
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
        add(context, text, kind=kind, paths=["*.{c,h}", "lib/"] if text == "tabs" else [])
    if into:
        write("shop/AGENTS.md", "Releases are on Mondays.\n")
        export_into(context, "AGENTS.md")
        kinds["Releases are on Mondays."] = "fact"
    else:
        write("shop/AGENTS.md", export_markdown(context))
    pending = import_path(Context(home / "teammate"), "AGENTS.md").pending
    assert {fact.text: fact.kind for fact in pending} == kinds
    assert {fact.text: fact.paths for fact in pending if fact.paths} == {
        "tabs": ("*.{c,h}", "lib/")
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.md", b"caf\xe9 au lait", "not valid UTF-8"),
        ("notes.md", b"abc\0\0\0def", "not text"),
        ("notes.md", b"a" * 5 * 2**20, "over 4 MiB"),
        ("notes.md", b"> " * 50 + b"Use tabs", "nested too deeply"),
        ("export.json", b"{}", "memory restore"),
        ("memory.db", b"SQLite format 3\0" + b"x" * 4096, "damaged"),
        ("empty/.keep", b"", "holds no memory"),
    ],
    ids=range(7),
)
def test_a_wrong_source_gets_its_cause(home, cli, name, content, cause):
    path = home / "shop" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    assert cause in cli("memory", "import", name.partition("/")[0], code=1).stderr


@pytest.mark.parametrize("heading", ["Off limits", "Requires approval", "Verboten", "🚫", "禁止"])
@pytest.mark.parametrize(
    "form",
    [
        "# {}\n- Run the reset script",
        "# Shop\n## {}\nRun the reset script",
        "## {}\n### General\n1. Run the reset script",
        "**{}**\n\nRun the reset script",
        "{}:\n## Notes\n- Run the reset script",
        "- {}\n  - Run the reset script",
        "{}\n• Run the reset script",
    ],
    ids=range(7),
)
def test_any_heading_travels_with_its_rule(write, imported, heading, form):
    [text] = imported(write("shop/CLAUDE.md", form.format(heading)))[0]
    assert re.fullmatch(rf"(?s)\W*{heading}\W+(1\. )?Run the reset script", text)


THREE = ["Use tabs", "Ship on Mondays", "Prices are cents"]
RULES = {
    "nested": ("## Don'ts\n### Git\n- Rewrite history", ["Don'ts > Git: Rewrite history"]),
    "tag": ("<never>\n- Drop it\n</never>\n- Use tabs", ["never: Drop it", "Use tabs"]),
    "tag in code": ("```\n<a>\n• b\n</a>\n```", ["```\n<a>\n• b\n</a>\n```"]),
    "lead-in": ("Never do the following.\n\n- Drop it", ["Never do the following: Drop it"]),
    "short list": ("You must not:\n- drop\n- rename", ["You must not:\n- drop\n- rename"]),
    "steps": ("## Release\n1. Tag it\n1. Push it", ["Release:\n1. Tag it\n2. Push it"]),
    "steps around code": (
        "1. Tag it\n```\ngit tag v1\n```\n2. Push it",
        ["1. Tag it\n```\ngit tag v1\n```\n2. Push it"],
    ),
    "numbered rules": ("## Rules\n1. Use tabs\n2. Ship on Mondays\n3. Prices are cents", THREE),
    "dots": ("\n".join(f"• {rule}" for rule in THREE), THREE),
    "dashes": ("\n".join(f"– {rule}" for rule in THREE), THREE),
    "plain lines": ("\n".join(THREE), THREE),
    "lowercase lines": ("use tabs\nship daily", ["use tabs", "ship daily"]),
    "wrapped": (f"{'Word ' * 14}and\nPython.", [f"{'Word ' * 14}and Python."]),
    "wrapped at a dash": (f"{'Word ' * 14}so\n— and on.", [f"{'Word ' * 14}so — and on."]),
    "sub-bullets": (
        "- Webhooks are retried.\n  - Make them idempotent.\n- Use tabs",
        ["Webhooks are retried.\n- Make them idempotent.", "Use tabs"],
    ),
    "pointing back": ("- Use `-j1`\n- This avoids a race", ["Use `-j1`\nThis avoids a race"]),
    "bare code": (
        "## Checks\n```sh\nmake e2e  # slow\n```",
        ["Checks:\n```sh\nmake e2e  # slow\n```"],
    ),
    "heading alone": (
        "## Never push to main\n## Rules\n- Use tabs",
        ["Never push to main", "Use tabs"],
    ),
    "example": (
        "Write:\n- why\n- how\n\n```\n# Why\n```",
        ["Write:\n- why\n- how\n```\n# Why\n```"],
    ),
    "catalogue": ("- `a/` - the API\n- `b/` - the bot", ["- `a/` - the API\n- `b/` - the bot"]),
}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_is_whole(write, imported, name):
    markdown, facts = RULES[name]
    assert list(imported(write("shop/CLAUDE.md", markdown))[0]) == facts


def test_each_item_of_a_long_list_has_the_lead_in(write, imported):
    items = [f"Touch table number {n} of the old schema" for n in range(30)]
    text = "You must never:\n" + "".join(f"- {item}\n" for item in items)
    facts = imported(write("shop/CLAUDE.md", text))[0]
    assert list(facts) == [f"You must never: {item}" for item in items]


@pytest.mark.parametrize(
    "form", ["{0} is here. ", "{0} ", "1. Run {0}\n", "```\nrun {0}\n```\n", "  - {0}\n", "{0}。"]
)
def test_a_long_rule_is_split_and_loses_no_word(write, imported, form):
    words = [f"Word{number}x" for number in range(900)]
    body = "".join(form.format(word) for word in words).replace("```\n```\n", "")
    start = "- Outer\n" if form.startswith(" ") else ""
    facts, skipped = imported(write("shop/CLAUDE.md", f"## Deploying\n{start}{body}"))
    assert not skipped and len(facts) > 3
    assert all(
        re.match(r"Deploying.*\(part ", text) and text.count("```") in (0, 2) for text in facts
    )
    assert list(dict.fromkeys(re.findall(r"Word\d+x", "".join(facts)))) == words


def test_a_lead_in_is_not_cut_from_what_it_points_back_to(write, imported):
    lead_in = f"The old tables are {'very ' * 40}fragile. They must not get:"
    items = "".join(f"- A new index on column number {n}\n" for n in range(30))
    assert list(imported(write("shop/CLAUDE.md", f"{lead_in}\n{items}"))[0]) == [
        f"{lead_in}\n{items}".strip()
    ]


def test_a_fact_has_its_topic_lines_and_place(context, write):
    text = "# Shop\n## Tests\n### Unit\n- Use pytest\n  with -q\n\n## Git\nRebase often\n"
    first, second = import_path(context, write("shop/AGENTS.md", text)).pending
    assert (first.topic, first.source) == ("Tests > Unit", "AGENTS.md:4-5")
    assert (second.topic, second.source) == ("Git", "AGENTS.md:8")
    assert first.anchor == anchor_of(["- Use pytest", "with -q"])
    assert first.position < second.position
