"""Plug-ins, as separate processes find them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edgar.conformance import check
from tests.conftest import ROOT
from tests.sessions.test_samples import CLIENTS
from tests.transcripts import SAMPLES, Transcript, install_samples

EXAMPLE = ROOT / "examples" / "edgar-acme"
SOURCE = (EXAMPLE / "edgar_acme.py").read_text("utf-8")


@pytest.fixture
def install(home, monkeypatch):
    shutil.copytree(EXAMPLE / "sample" / ".acme", home / ".acme")
    monkeypatch.setenv("PYTHONPATH", str(home / "site"), prepend=":")

    def install(source=SOURCE, name="acme"):
        info = home / "site" / "edgar_acme-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Name: edgar-acme\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[edgar.agents]\n{name} = edgar_acme:Acme\n")
        (home / "site" / "edgar_acme.py").write_text(source)

    return install


def conformance():
    command = [sys.executable, "-m", "edgar.conformance", "acme", EXAMPLE / "sample"]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_example_does_all_that_the_manual_says(install, cli):
    install()
    assert conformance().stdout == "acme conforms.\n"
    assert [hit["agent"] for hit in cli.json("search", "total", "--agent", "acme")] == ["acme"] * 2
    assert [change["path"] for change in cli.json("changes", "first")] == ["cart.py"]
    assert Path(cli.json("resume", "first", "--in", "pi", "--cwd", ".")["path"]).is_file()
    assert cli.json("memory", "add", "Push it", env={"ACME_AGENT": "1"})["status"] == "pending"
    assert SOURCE in (ROOT / "docs" / "extend.md").read_text("utf-8")


@pytest.mark.parametrize(
    "old, new, said",
    [
        ('Block("reply"', 'Block("answer"', "none of edgar's"),
        ('required(record, "speaker", str)', 'record["speaker"]', "Without the field `speaker`"),
        ('self.folder_from("ACME_HOME")', 'Path("/nowhere")', "No session was found"),
        ('self.note_folder(record.get("cwd"))', "pass", "`cwd` is ''"),
        ("return map(", '(folder / "lock").touch(); return map(', "changed a file"),
    ],
)
def test_conformance_finds_a_slip(install, old, new, said):
    install(SOURCE.replace(old, new))
    result = conformance()
    assert result.returncode == 1 and said in result.stderr


def failing(method):
    return f"{SOURCE}\nAcme.{method} = lambda *_: 1 / 0\n"


BROKEN = {
    "syntax": "def (",
    "exit": "print('bye'); raise SystemExit(3)",
    "no agent": "Acme = 3",
    "marks": SOURCE.replace('("ACME_AGENT",)', '"ACME_AGENT"'),
    "abstract": SOURCE.replace("def paths", "def other"),
    "not sources": f"{SOURCE}\nAcme.sources = lambda *_: [None]\n",
    "not folders": f"{SOURCE}\nAcme.folders = lambda *_: [None]\n",
    **{m: failing(m) for m in ("folders", "reader", "writer", "retention_days", "connector")},
}


@pytest.mark.parametrize("source", BROKEN.values(), ids=BROKEN)
def test_a_broken_plugin_is_named_and_harms_nothing_else(install, cli, source):
    install(source)
    good = Transcript().turns("wombat")
    assert cli.json("search", "wombat")[0]["session"] == good.id
    cli("resume", good.id, "--in", "pi", "--json")
    cli("adopt", good.path)
    faults = [f for f in json.loads(cli("doctor", "--json").stdout) if not f["ok"]]
    assert any("plug-in `acme`" in fault["message"] for fault in faults)


def test_a_plugin_cannot_take_a_built_in_name(install, cli):
    install(SOURCE.replace('name="acme"', 'name="claude"'), "claude")
    good = Transcript().turns("one")
    assert [session["id"] for session in cli.json("list")] == [good.id]
    assert "another agent has that name" in cli("doctor").stdout


@pytest.mark.parametrize("sample", CLIENTS)
def test_the_built_in_adapters_conform(home, sample):
    install_samples(sample)
    check(sample.rstrip("-.0123456789"), home)
    assert (SAMPLES / sample / "expected.json").read_bytes() == (
        home / "expected.json"
    ).read_bytes()
