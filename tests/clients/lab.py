"""The real clients, each with an empty environment and a scratch home, talking to the mock."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.clients.mock_model import MockModel

CLIENTS = Path(os.environ.get("EDGAR_CLIENTS", "/run .ci/clients instead"))
NAMES = ("claude", "codex", "pi", "gemini", "opencode")
PATIENCE_SECONDS = int(os.environ.get("EDGAR_CLIENTS_PATIENCE", 120))
# The clients go on without a server that starts slowly. Here they wait as long as the tests do.
# Pi has no setting for it, and waits 10 s.
PATIENCE_MS = PATIENCE_SECONDS * 1000
POLL_SECONDS = 0.2
READY = {"claude": "manual mode on", "codex": "mock-model default", "pi": "mock-model"}
EDGAR = (sys.executable, "-m", "edgar")
CODEX_CONFIG = """\
model = "mock-model"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = {patience}

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
"""


class Lab:
    def __init__(self, home):
        self.home, self.shop, self.blog = home, home / "shop", home / "blog"
        self.log = home / "requests.jsonl"
        self.log.touch()
        self.mock = MockModel(0, self.log)
        self.url = f"http://127.0.0.1:{self.mock.server_port}"
        threading.Thread(target=self.mock.serve_forever, daemon=True).start()
        self.screens = []
        for project in (self.shop, self.blog):
            project.mkdir(exist_ok=True)
            subprocess.run(["git", "init", "-q", project], check=True)
        (home / "tmp").mkdir(exist_ok=True)
        self._write_programs()
        self._write_settings()
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "PATH": f"{home / 'bin'}:{CLIENTS / 'bin'}:/usr/bin:/bin",
            # So that the hooks run this checkout, whichever edgar is installed.
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }

    def close(self):
        for screen in self.screens:
            screen.close()
        self.mock.shutdown()
        self.mock.server_close()

    def _write_programs(self):
        """Each client's own variables are set by a script of its name, which `resume` finds."""
        variables = {
            "claude": f"ANTHROPIC_BASE_URL={self.url} ANTHROPIC_API_KEY=dummy-key "
            f"MCP_TIMEOUT={PATIENCE_MS} MCP_CONNECT_TIMEOUT_MS={PATIENCE_MS} "
            f"CLAUDE_CODE_MCP_STARTUP_WAIT_MS={PATIENCE_MS} "
            "DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1 "
            'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_TMPDIR="$TMPDIR"',
            "codex": "MOCK_API_KEY=dummy-key",
            "pi": "PI_OFFLINE=1 PI_TELEMETRY=0 PI_SKIP_VERSION_CHECK=1",
            "gemini": f"GEMINI_API_KEY=dummy-key GOOGLE_GEMINI_BASE_URL={self.url} "
            "GEMINI_CLI_TRUST_WORKSPACE=true",
            "opencode": "OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 "
            "OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1 "
            "OPENCODE_DISABLE_CLAUDE_CODE=1 npm_config_offline=true",
        }
        for name in NAMES:
            program = shlex.quote(str(CLIENTS / "agents" / name / "node_modules" / ".bin" / name))
            # Without it, the interactive screen leaves a server running.
            option = '$([ "$1" = exec ] || echo --no-daemon)' if name == "codex" else ""
            script = f'#!/bin/sh\nexport {variables[name]}\nexec {program} {option} "$@"\n'
            self.write(f"bin/{name}", script).chmod(0o700)

    def _write_settings(self):
        projects = [str(self.shop), str(self.blog)]
        trusted = "".join(f'\n[projects."{p}"]\ntrust_level = "trusted"\n' for p in projects)
        config = CODEX_CONFIG.format(url=self.url, patience=PATIENCE_MS)
        self.write(".codex/config.toml", config + trusted)
        model = {"id": "mock-model", "reasoning": True, "input": ["text", "image"]}
        provider = {"baseUrl": self.url, "api": "anthropic-messages", "apiKey": "dummy-key"}
        options = {"baseURL": f"{self.url}/v1", "apiKey": "dummy-key"}
        files = {
            ".claude.json": {
                "hasCompletedOnboarding": True,
                # Else a question about auto mode can come up over the prompt at any time.
                "hasSeenAutoDefaultNudge": True,
                "hasSeenAutoDefaultNotice": True,
                "customApiKeyResponses": {"approved": ["dummy-key"], "rejected": []},
                "projects": {p: {"hasTrustDialogAccepted": True} for p in projects},
            },
            ".claude/settings.json": {
                "permissions": {"defaultMode": "default", "allow": ["Bash", "mcp__edgar"]}
            },
            ".pi/agent/models.json": {"providers": {"mock": {**provider, "models": [model]}}},
            ".pi/agent/settings.json": {
                "defaultProvider": "mock",
                "defaultModel": "mock-model",
                "enableInstallTelemetry": False,
                "compaction": {"keepRecentTokens": 20},  # So that a short session can be compacted.
            },
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
            },
            ".config/opencode/opencode.json": {
                "autoupdate": False,
                "share": "disabled",
                "model": "mock/mock-model",
                "small_model": "mock/mock-model",
                "enabled_providers": ["mock"],
                "provider": {
                    "mock": {
                        "npm": "@ai-sdk/anthropic",
                        "options": options,
                        "models": {"mock-model": {}},
                    }
                },
            },
        }
        for name, settings in files.items():
            self.write(name, json.dumps(settings, indent=2) + "\n")

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, *argv, cwd=None, input=""):
        result = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.shop,
            env=self.env,
            input=input,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert result.returncode == 0, f"{argv}\n{result.stdout}\n{result.stderr}"
        return result.stdout

    def edgar(self, *arguments, **options):
        output = self.run(*EDGAR, *arguments, **options)
        return json.loads(output) if "--json" in arguments else output

    def ask(self, agent, prompt, resume=None, cwd=None):
        """One turn in print mode. `resume` is edgar's command. Returns the turn's last request."""
        start, which = len(self.requests()), resume[1:] if resume else []
        argv = {
            "claude": ["-p", *which, "--", prompt],
            "codex": ["exec", *which, prompt],
            "pi": ["-p", *which, prompt],
            "gemini": ["--yolo", *which, "-p", prompt],
            "opencode": ["run", *which],
        }[agent]
        self.run(agent, *argv, cwd=cwd, input=prompt if agent == "opencode" else "")
        return self.turn_with(prompt, start)

    def requests(self):
        return [json.loads(line)["body"] for line in self.log.read_text().split("\n")[:-1]]

    def turn_with(self, prompt, start=0):
        """The last request for a turn. One that only names the session offers no tools."""
        turns = [r for r in self.requests()[start:] if r.get("tools") and prompt in words_in(r)]
        return turns[-1] if turns else None

    def screen(self, *argv, cwd=None):
        self.screens.append(Screen(self, argv, cwd or self.shop))
        return self.screens[-1]

    def interactive(self, agent, *argv):
        """The agent's screen, started by `argv` or its name, once it takes a prompt."""
        screen = self.screen(*argv or [agent])
        if agent == "codex" and self._has_untrusted_hooks():
            screen.wait_for("Trust all and continue")
            screen.press_until("2", lambda: "› 2. Trust all" in screen.text)
            screen.press_until("Enter", lambda: not self._has_untrusted_hooks())
            screen.until(lambda: "Trust all and continue" not in screen.text)
        screen.wait_for(READY[agent])
        return screen

    def _has_untrusted_hooks(self):
        config, path = (
            (self.home / ".codex/config.toml").read_text(),
            self.home / ".codex/hooks.json",
        )
        hooks = json.loads(path.read_text())["hooks"] if path.exists() else {}
        return config.count("trusted_hash") < len(hooks)


class Screen:
    """A program in tmux, on a socket of its own."""

    def __init__(self, lab, argv, cwd):
        self.lab, self.socket = lab, f"screen{len(lab.screens)}"
        command = f"{shlex.join(map(str, argv))}; echo Exited with $?; read line"
        size = ("-x", "140", "-y", "120")
        self._tmux("-f", "/dev/null", "new-session", "-d", *size, "-c", cwd, "sh", "-c", command)

    def _tmux(self, *arguments):
        # A relative path, because a socket's may have only about 100 bytes.
        return self.lab.run("tmux", "-S", self.socket, *arguments, cwd=self.lab.home)

    @property
    def text(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-500")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            text = self.text
            assert "Exited with" not in text, text
            assert time.monotonic() < deadline, f"Still waiting. The screen:\n{text}"
            time.sleep(POLL_SECONDS)
        return found

    def wait_for(self, pattern):
        return self.until(lambda: re.search(pattern, self.text))

    def wait_in_order(self, *texts):
        self.wait_for("(?s)" + ".*".join(map(re.escape, texts)))

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def press_until(self, key, condition):
        """For a key that a client may drop, and that does no harm if it comes twice."""
        self.until(lambda: condition() or self.press(key))

    def say(self, text):
        """Type a prompt and send it."""
        end = text[-30:]
        # A client that is still starting drops what is typed, or draws over it.
        self.press_until("x", lambda: self._before_cursor().endswith("x"))
        self.press_until("C-u", lambda: not self._before_cursor().endswith("x"))
        self.press("-l", text)
        self.until(lambda: self._before_cursor().endswith(end))
        # An Enter that follows fast typing counts as part of a paste, unless the cursor has moved.
        self.press("Left")
        self.until(lambda: self._before_cursor().endswith(end[:-1]))
        self.press("Right")
        self.until(lambda: self._before_cursor().endswith(end))
        self.press_until("Enter", lambda: not self._before_cursor().endswith(end))

    def _before_cursor(self):
        x, y = self._tmux("display-message", "-p", "#{cursor_x} #{cursor_y}").split()
        return self._tmux("capture-pane", "-p", "-S", y, "-E", y)[: int(x)].rstrip("\n")

    def close(self):
        if (self.lab.home / self.socket).exists():
            self._tmux("kill-server")
            (self.lab.home / self.socket).unlink(missing_ok=True)


def words_in(value):
    """Every string in a request, in order."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(words_in(item) for item in value)
    return value if isinstance(value, str) else ""
