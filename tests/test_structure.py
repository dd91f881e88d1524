"""Rules about the source itself, which `lint-imports` cannot state."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

from edgar.agents.registry import programs

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in (ROOT / "edgar").rglob("*.py")
}
ENTRANCES = {"edgar.__main__", "edgar.adapter", "edgar.conformance"}


def imports_of(tree):
    """Also those inside functions, and those that are only for type checking."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_imports_form_no_circle():
    graph = {name: set(imports_of(tree)) & MODULES.keys() for name, tree in MODULES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_only_the_adapters_know_an_agent_by_name():
    names = "|".join(programs())
    for module, tree in MODULES.items():
        if not module.startswith("edgar.agents"):
            texts = [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant)]
            naming = [
                t
                for t in texts
                if isinstance(t, str) and re.fullmatch(rf"\.?({names})|({names.upper()})_\w+", t)
            ]
            importing = [i for i in imports_of(tree) if re.match(rf"edgar\.agents\.({names})\b", i)]
            assert (module, naming, importing) == (module, [], [])


def test_use_cases_hold_no_sql():
    for module, tree in MODULES.items():
        if module.startswith("edgar.usecases"):
            texts = [str(n.value) for n in ast.walk(tree) if isinstance(n, ast.Constant)]
            assert (
                module,
                [t for t in texts if re.match(r"\s*(SELECT|INSERT|UPDATE|DELETE|PRAGMA) ", t)],
            ) == (module, [])


def test_every_error_has_a_remedy():
    for module, tree in MODULES.items():
        calls = [
            n for n in ast.walk(tree) if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)
        ]
        bare = [
            c.lineno
            for c in calls
            if c.func.id in ("EdgarError", "UsageError") and len(c.args) + len(c.keywords) < 2
        ]
        assert (module, bare) == (module, [])


def test_a_search_of_a_current_index_loads_no_reader(cli):
    cli("index")
    command = [sys.executable, "-X", "importtime", "-m", "edgar", "search", "word"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "edgar.search.engine" in loaded
    assert (
        re.findall(r"msgspec|textual|edgar\.transcript\.reader|edgar\.agents\.\w+\.read", loaded)
        == []
    )


def test_every_module_is_used():
    """Packages, commands and a storage's converters are loaded by name."""
    used = {name for tree in MODULES.values() for name in imports_of(tree)}
    packages = {name for name in MODULES if ROOT.joinpath(*name.split(".")).is_dir()}
    converters = {name for name in MODULES if re.fullmatch(r"edgar\.agents\.\w+\.\w*records", name)}
    unused = MODULES.keys() - used - packages - converters - ENTRANCES
    assert [name for name in unused if not name.startswith("edgar.cli.")] == []
