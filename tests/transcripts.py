"""Small transcripts in each agent's own format, and short ways to read them back."""

import itertools
import json
import os
import shutil
import sqlite3
import time
import uuid
from contextlib import closing
from pathlib import Path

from edgar.base.when import iso
from edgar.usecases.sessions.browsing import open_session
from edgar.usecases.sessions.search import search_sessions

SAMPLES = Path(__file__).parent / "fixtures" / "samples"
JSONL_AGENTS = ("claude", "codex", "pi", "gemini", "edgar")
_clock = itertools.count(int(time.time()) - 86400)


def install_samples(*names):
    home = Path.home()
    for name in names:
        shutil.copytree(SAMPLES / name, home, dirs_exist_ok=True)
        for dump in (SAMPLES / name).rglob("*.sql"):
            database = (home / dump.relative_to(SAMPLES / name)).with_suffix("")
            with closing(sqlite3.connect(database)) as db:
                db.executescript(dump.read_text("utf-8"))


def secret():
    return "ghp_" + uuid.uuid4().hex + "Ab3Z"


def line(record):
    return json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


class Transcript:
    """Each method appends to the file, and returns the transcript."""

    def __init__(self, agent="claude", cwd=None, branch="main", session_id=None):
        self.agent, self.id, self.branch = agent, session_id or str(uuid.uuid4()), branch
        self.cwd = str(cwd or Path.cwd())
        self.leaf, self._before_prompts = None, []
        self.path = (
            Path.home()
            / {
                "claude": f".claude/projects/p/{self.id}.jsonl",
                "codex": f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{self.id}.jsonl",
                "pi": f".pi/agent/sessions/--p--/2026-01-02T03-04-05-000Z_{self.id}.jsonl",
                "gemini": f".gemini/tmp/{self.id}/chats/session-{self.id[:8]}.jsonl",
                "edgar": f"shop/.edgar/sessions/{self.id}.jsonl",
            }[agent]
        )
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        head = {"id": self.id, "cwd": self.cwd}
        if agent == "codex":
            self.add(
                type="session_meta", payload={**head, "source": "cli", "git": {"branch": branch}}
            )
        elif agent == "pi":
            self.add(type="session", version=3, **head)
        elif agent == "gemini":
            (self.path.parent.parent / ".project_root").write_text(self.cwd)
            self.add(sessionId=self.id, projectHash="0")
        elif agent == "edgar":
            self.add(type="session", model="mock/small", at=iso(next(_clock)), **head)

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def add(self, **record):
        stamp = {} if self.agent == "edgar" else {"timestamp": iso(next(_clock))}
        return self.raw(line({**record, **stamp}))

    def node(self, role, content, **more):
        parent, self.leaf = self.leaf, str(uuid.uuid4())
        if self.agent == "pi":
            message = {"role": role, "content": content, **more}
            return self.add(type="message", id=self.leaf, parentId=parent, message=message)
        about = {"uuid": self.leaf, "parentUuid": parent, "cwd": self.cwd, "gitBranch": self.branch}
        return self.add(type=role, message={"role": role, "content": content}, **about | more)

    def _edgar(self, role, **block):
        return self.add(type="message", role=role, content=[block], meta={})

    def prompt(self, text):
        self._before_prompts.append(self.leaf)
        if self.agent == "codex":
            return self.add(type="event_msg", payload={"type": "user_message", "message": text})
        if self.agent == "gemini":
            self._before_prompts[-1] = key = str(uuid.uuid4())
            return self.add(id=key, type="user", content=[{"text": text}])
        if self.agent == "edgar":
            return self._edgar("user", kind="TextBlock", text=text, attached=False)
        return self.node("user", text)

    def reply(self, text):
        if self.agent == "codex":
            return self.add(type="event_msg", payload={"type": "agent_message", "message": text})
        if self.agent == "gemini":
            return self.add(id=str(uuid.uuid4()), type="gemini", content=text)
        if self.agent == "edgar":
            self._edgar("assistant", kind="TextBlock", text=text, attached=False)
            return self.add(type="event", event="TurnFinished")
        return self.node("assistant", [{"type": "text", "text": text}])

    def turns(self, *topics):
        for topic in topics:
            self.prompt(f"ask {topic}").reply(f"answer {topic}")
        return self

    def tool(self, arguments, output=None, name="Bash", failed=False):
        """Without `output`, the call is left unanswered."""
        key, answered = uuid.uuid4().hex, output is not None
        if self.agent == "codex":
            call = {"call_id": key, "name": name, "arguments": json.dumps(arguments)}
            self.add(type="response_item", payload={"type": "function_call", **call})
            result = {"type": "function_call_output", "call_id": key, "output": output}
            return self.add(type="response_item", payload=result) if answered else self
        if self.agent == "gemini":
            result = [{"functionResponse": {"response": {"output": output}}}] * answered
            call = {"id": key, "name": name, "args": arguments, "result": result}
            call["status"] = "error" if failed else "success"
            return self.add(id=key, type="gemini", content="", toolCalls=[call])
        if self.agent == "edgar":
            self._edgar("assistant", kind="ToolUseBlock", id=key, name=name, args=arguments)
            result = {"kind": "ToolResultBlock", "tool_use_id": key, "content": [{"text": output}]}
            return self._edgar("tool", **result, is_error=failed) if answered else self
        if self.agent == "pi":
            self.node(
                "assistant", [{"type": "toolCall", "id": key, "name": name, "arguments": arguments}]
            )
            return (
                self.node("toolResult", output, toolCallId=key, isError=failed)
                if answered
                else self
            )
        self.node("assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}
        return self.node("user", [result]) if answered else self

    def rewind(self, turns=1):
        """In a tree this shows only with the next prompt."""
        self.leaf = self._before_prompts[-turns]
        del self._before_prompts[-turns:]
        if self.agent == "codex":
            self.add(type="event_msg", payload={"type": "thread_rolled_back", "num_turns": turns})
        elif self.agent == "gemini":
            self.add(**{"$rewindTo": self.leaf})
        elif self.agent == "edgar":
            self.add(type="undo", turns=turns)
        return self

    def line_of(self, step):
        """The bytes that a step would append."""
        before = self.path.read_bytes()
        step(self)
        added = self.path.read_bytes()[len(before) :]
        self.path.write_bytes(before)
        return added

    def age(self, days=1):
        os.utime(self.path, (time.time() - days * 86400,) * 2)
        return self


def history(context, name):
    return open_session(context, str(name))[1]


def texts(context, name, *kinds):
    kinds = kinds or ("typed", "reply")
    return [b.text for m in history(context, name) for b in m.blocks if b.kind in kinds]


def conversation(context, name):
    return [(m.turn, m.role, [(b.kind, b.text) for b in m.blocks]) for m in history(context, name)]


def said(*topics):
    return [f"{verb} {topic}" for topic in topics for verb in ("ask", "answer")]


def snippets(context, query, **options):
    return [hit.snippet for hit in search_sessions(context, query, **options).hits]
