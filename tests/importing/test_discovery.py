import json
import os
import subprocess

import pytest

from edgar.agents.registry import AGENTS
from edgar.usecases.memory.importing import find_importable, import_path


@pytest.fixture
def shop(home):
    subprocess.run(["git", "init", "-q", home / "shop"], check=True)
    return home / "shop"


def paths_by_text(context, path):
    return {fact.text: fact.paths for fact in import_path(context, path).pending}


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        ("services/billing/AGENTS.md", "", ("services/billing/**",)),
        ("web/.claude/CLAUDE.md", "", ("web/**",)),
        (".claude/rules/deep/api.md", 'paths:\n  - "src/**/*.ts"', ("src/**/*.ts",)),
        (".claude/rules/api.md", "paths:\n  - **/*.ts\n  - lib/", ("**/*.ts", "lib/")),
        (".claude/rules/all.md", "", ()),
        (".cursor/rules/a.mdc", "globs: *.{ts,tsx}, lib/**", ("*.{ts,tsx}", "lib/**")),
        (".cursor/rules/a.mdc", 'description: a: b\nglobs: ["*.c", "*.h"]', ("*.c", "*.h")),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ()),
        ("web/.cursor/rules/a.mdc", "globs: *.ts,src/*.js", ("web/**/*.ts", "web/src/*.js")),
        (".github/instructions/a.instructions.md", 'applyTo: "*.py,*.pyi"', ("*.py", "*.pyi")),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', ()),
        (".github/copilot-instructions.md", "", ()),
        (".cursorrules", "", ()),
    ],
    ids=range(13),
)
def test_a_file_is_offered_and_keeps_its_paths(shop, context, write, name, front, paths):
    file = write(f"shop/{name}", f"---\n{front}\n---\n" * bool(front) + "- Use zod\n")
    assert [source.path for source in find_importable(context).found] == [str(file)]
    assert paths_by_text(context, file) == {"Use zod": paths}


def test_a_folder_brings_its_own_instructions_once(shop, context, write):
    write("shop/AGENTS.md", "- Run the tests\n")
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    write("shop/.gitignore", "build/\nCLAUDE.local.md\n")
    write("shop/api/CLAUDE.local.md", "- Run the tests\n")
    for other in ("build", "node_modules/x", "vendored"):
        write(f"shop/{other}/AGENTS.md", "- Not ours\n")
    write("shop/vendored/.git", "gitdir: elsewhere")
    (shop / "GEMINI.md").symlink_to(write("id_rsa", "a key"))
    result = import_path(context, ".")
    assert [(f.text, f.paths) for f in result.pending] == [
        ("Run the tests", ()),
        ("Run the tests", ("api/**",)),
    ]
    assert result.repeats == 0


def test_includes_are_followed_inside_the_project(shop, context, write):
    write("shop/api/CLAUDE.md", "@docs/team notes.md\n\n@~/mine.md\n\n@.env\n\n`@code.md` is code")
    notes = write("shop/api/docs/team notes.md", "- Ship on Mondays\n\n@../CLAUDE.md\n")
    mine = write("mine.md", "- Call me Ann\n")
    write("shop/api/.env", "- Not a rule\n")
    write("shop/api/code.md", "- Not included\n")
    assert {str(notes), str(mine)} < {source.path for source in find_importable(context).found}
    result = import_path(context, "api/CLAUDE.md")
    facts = {fact.text: fact.paths for fact in result.pending}
    assert facts == {"`@code.md` is code": ("api/**",), "Ship on Mondays": ("api/**",)}
    assert "~/mine.md" in [skip.source for skip in result.skipped]
    assert import_path(context, notes).pending == []


def test_settings_name_further_files(shop, context, write):
    write(".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]')
    write(".gemini/settings.json", json.dumps({"context": {"fileName": "CONTEXT.md"}}))
    write(".gemini/tmp/shop/.project_root", str(shop))
    write("shop/opencode.jsonc", '{"instructions": ["docs/*.md"]} // ours')
    names = [
        "shop/TEAM.md",
        "shop/CONTEXT.md",
        "shop/docs/a.md",
        ".gemini/tmp/shop/memory/MEMORY.md",
    ]
    files = {str(write(name, "- Use tabs\n")) for name in names}
    assert {source.path for source in find_importable(context).found} == files


TREE = {
    ".claude/CLAUDE.md": "@mine.md",
    ".claude/mine.md": "",
    ".codex/AGENTS.md": "",
    "outside.md": "",
    "shop/AGENTS.md": "@docs/a.md",
    "shop/CLAUDE.md": "See @docs/a.md and `@docs/code.md`\n@../outside.md\n@docs/two words.md",
    "shop/GEMINI.md": "@docs/b.md",
    "shop/.claude/rules/api.md": "",
    "shop/docs/a.md": "@b.md",
    "shop/docs/b.md": "@a.md",
    "shop/docs/code.md": "",
    "shop/docs/two words.md": "",
    "shop/api/AGENTS.md": "",
    "shop/web/AGENTS.md": "",
}
LOADED = {
    "claude": ".claude/CLAUDE.md .claude/mine.md shop/CLAUDE.md shop/.claude/rules/api.md "
    "shop/docs/a.md shop/docs/b.md shop/web/AGENTS.md",
    "codex": ".codex/AGENTS.md shop/AGENTS.md",
    **dict.fromkeys(["pi", "copilot-cli", "cline", "qwen", "kimi"], "shop/AGENTS.md"),
    "gemini": "shop/GEMINI.md shop/docs/a.md shop/docs/b.md",
    "opencode": ".claude/CLAUDE.md shop/AGENTS.md shop/api/AGENTS.md shop/web/AGENTS.md",
}


@pytest.fixture
def loaded(home, shop, write):
    for name, text in TREE.items():
        write(name, text)
    (shop / "web/CLAUDE.md").symlink_to("AGENTS.md")

    def loaded(agent, folder=shop):
        files = AGENTS[agent].loaded_files(folder, shop)
        return {name for name in TREE if os.path.realpath(home / name) in files}

    return loaded


@pytest.mark.parametrize("agent", LOADED)
def test_what_an_agent_loads_by_itself(loaded, agent):
    assert loaded(agent) == set(LOADED[agent].split())


def test_settings_narrow_what_is_loaded(loaded, shop, write):
    write("shop/.claude/settings.local.json", '{"claudeMdExcludes": ["**/shop/CLAUDE.md"]}')
    assert not {"shop/CLAUDE.md", "shop/docs/a.md"} & loaded("claude")
    assert "shop/api/AGENTS.md" in loaded("codex", shop / "api")
    write(".codex/config.toml", "project_doc_max_bytes = 5")
    assert loaded("codex") == {".codex/AGENTS.md"}
    write("shop/AGENTS.override.md", "- Other")
    assert loaded("pi") == set()
