import textwrap

import pytest

from edgar.usecases.memory.importing import import_path


@pytest.fixture
def write(home):
    def write(name, text):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        return path

    return write


@pytest.fixture
def imported(context, home):
    """Import a path twice, check what holds for every source, and return the first outcome."""

    def sources():
        files = (p for p in home.rglob("*") if p.is_file() and home / "edgar" not in p.parents)
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    def imported(path, **options):
        before = sources()
        result = import_path(context, path, **options)
        assert import_path(context, path, **options).pending == []
        assert sources() == before
        assert all((f.status, f.provenance) == ("pending", "import") for f in result.pending)
        facts = {fact.text: f"{fact.scope} {fact.kind}" for fact in result.pending}
        return facts, [skip.reason for skip in result.skipped]

    return imported
