import pytest
import yaml

from edgar.agents.settings import Setting, SettingsFile
from edgar.base.errors import EdgarError

SERVER = {"command": "C:/My Python/python", "args": ["-m", "edgar", "mcp"], "enabled": True}
HOOK = {"command": "python -m edgar hook"}
FILES = [
    "",
    "# Only a comment\n",
    "---\n# Nothing yet\n",
    "model: x  # mine\n\n# The end\n",
    "model: x\r\nservers:\r\n    other:   # four spaces\r\n        command: 'y'\r\n",
    "servers:\n  other:\n    args:\n    - a\n    - b  # last\n\n# About tools\ntools: [a,   b]\n",
    "hooks:\n  start:\n    - command: a-b  # first\n    - {command: b}\n1: one\non: 2024-01-01\n",
    "hooks:\n  start:\n  - command: a\nservers: {}\n",
    "hooks: {start: []}\nservers: {other: {command: y}}  # flow\n",
    "base: &base\n  command: é\nservers:\n  other: *base\nhooks:\n  stop: *base\n",
    "servers:\n  other:\n    note: |\n      # not a comment\n      text\n\n# Next\nx: 1\n",
]


def opened(tmp_path, text):
    path = tmp_path / "config.yaml"
    path.write_bytes(text.encode())
    server = Setting(path, ("servers", "edgar"), SERVER)
    return SettingsFile(path), [server, Setting(path, ("hooks", "start"), HOOK, "-m edgar hook")]


@pytest.mark.parametrize("text", FILES)
def test_settings_go_in_and_come_out_without_a_trace(tmp_path, text):
    file, settings = opened(tmp_path, text)
    made = [file.apply(setting) for setting in settings]
    expected = yaml.safe_load(text) or {}
    expected.setdefault("servers", {})["edgar"] = SERVER
    expected.setdefault("hooks", {}).setdefault("start", []).append(HOOK)
    assert yaml.safe_load(file.text) == expected
    assert file.text.count("#") == text.count("#")
    assert all(file.revert(each) for each in reversed(made))
    assert file.text == text


@pytest.mark.parametrize("text", ["servers:\n  # none yet\nx: 1", "servers: null\n", "x: 1"])
def test_an_empty_key_and_a_missing_last_newline(tmp_path, text):
    file, (server, _) = opened(tmp_path, text)
    made = file.apply(server)
    assert yaml.safe_load(file.text)["servers"] == {"edgar": SERVER}
    assert file.revert(made)
    assert file.means_the_same(text)
    assert file.text.count("#") == text.count("#")


def test_a_replaced_value_comes_back(tmp_path):
    text = "memory:\n  enabled: true  # mine\n  limit: 5\n"
    file, _ = opened(tmp_path, text)
    made = file.apply(Setting(file.path, ("memory", "enabled"), False))
    assert file.text == text.replace("true", "false")
    assert file.revert(made)
    assert file.text == text


def test_what_the_person_did_meanwhile_stays(tmp_path):
    file, settings = opened(tmp_path, "hooks:\n  start:\n  - command: a\n")
    made = [file.apply(setting) for setting in settings]
    file.text = file.text.replace("  - command: a\n", "") + "  # Mine\n  mine: {command: z}\n"
    assert all(file.revert(each) for each in made)
    assert yaml.safe_load(file.text) == {
        "hooks": {"start": []},
        "servers": {"mine": {"command": "z"}},
    }
    assert "  # Mine\n" in file.text


@pytest.mark.parametrize(
    "text",
    ["a: [1\n", "a: 1\n---\nb: 2\n", "- a\n", "a: &a {b: 1}\nservers: *a\n", "a: &a {b: *a}"],
)
def test_a_file_that_cannot_be_changed_safely_is_refused(tmp_path, text):
    file, (server, _) = opened(tmp_path, text)
    with pytest.raises(EdgarError, match=r"config\.yaml"):
        file.apply(server)
    assert file.text == text
