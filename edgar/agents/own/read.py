"""Reading edgar's format. `meta.parts` holds what the format itself lacks: see docs/formats.md."""

from __future__ import annotations

import base64
from pathlib import Path

from edgar.agents.content import parts_of, whole_output
from edgar.agents.own import FORMAT_VERSION, ULID_DIGITS
from edgar.base.errors import EdgarError
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.file import path_parts
from edgar.transcript.model import (
    KINDS,
    ROLES,
    Block,
    Json,
    Kind,
    Message,
    as_text,
    image,
    tool_call,
    tool_result,
)
from edgar.transcript.reader import Reader, Spill, Usage, tokens
from edgar.transcript.scan import FINISH, RESET, SILENT, UNDO
from edgar.transcript.source import Source

_QUIET_TYPES = ("plan", "control")
_VIA_KINDS: dict[object, Kind] = {None: "typed", "steer": "typed", "summary": "summary"}


class EdgarReader(Reader):
    time_field = "at"

    @classmethod
    def recognises(cls, record: Json) -> bool:
        if record.get("type") == "session":
            return "at" in record or ("model" in record and "timestamp" not in record)
        return record.get("type") == "message" and "meta" in record

    @classmethod
    def spill_file(cls, source: Source, recorded: str) -> Path | None:
        path = Path(source.path)
        return file_inside(path.parent, f"{path.stem}/blobs/{path_parts(recorded)[-1]}")

    def feed(self, record: Json) -> None:
        kind, scan = record.get("type"), self.scan
        self.state["lines"] = line = self.state.get("lines", 0) + 1
        if kind == "message":
            scan.scripted |= "scripted" in record
            self.add_messages(record)
        elif kind == "event":
            self._feed_event(record)
        elif kind == "session" and line == 1:
            self._feed_head(record)
        elif kind == "fork" and line <= 2 and not self.entries:
            self._feed_fork(record)
        elif kind == "title":
            scan.title = as_text(record.get("whole") or record.get("text"))
        elif kind == "model":
            scan.model = as_text(record.get("model"))
        elif kind == "undo":
            self.add(SILENT | UNDO, min(int(record["turns"]), 2**31))
        elif kind == "reset":
            self.add(SILENT | RESET)
        elif kind == "compaction":
            upto = min(int(record["upto"]), 2**31)
            if self.add_messages(record):
                scan.compactions[str(len(self.entries) - 1)] = {"upto": upto}
        elif "role" in record and "content" in record:
            raise ValueError("a message whose type was harmed")
        elif kind not in _QUIET_TYPES:
            self.note_unknown(kind)

    def _feed_head(self, head: Json) -> None:
        scan, version = self.scan, head.get("format", 0)
        if type(version) is int and version > FORMAT_VERSION:
            raise EdgarError(
                f"{self.source.path} was written by a newer edgar. Upgrade to read it."
            )
        self.end_head()
        scan.id, scan.cwd = as_text(head.get("id")), as_text(head.get("cwd"))
        scan.model, scan.title = as_text(head.get("model")), as_text(head.get("title"))
        scan.adopted = bool(head.get("adopted"))
        scan.promised = (
            max(0, min(head["message_count"], 2**53))
            if type(head.get("message_count")) is int
            else 0
        )
        self.note_branch(head.get("branch"))
        # edgar-harness's subagents are ordinary files, told apart only by finishing no turn.
        scan.scripted = self.state["harness"] = not version

    def _feed_fork(self, fork: Json) -> None:
        self.end_head()
        self.scan.parent = as_text(fork["parent"])
        base: Json = {"agent": "edgar", "key": self.scan.parent}
        base["at_turn"] = min(max(0, int(fork["at_turn"])), 2**53)
        if (cut := fork.get("cut")) is not None:
            base |= {name: as_text(cut[name]) for name in ("agent", "key", "sha256")}
            base |= {
                name: min(max(0, int(cut[name])), 2**53) for name in ("turn", "messages", "bytes")
            }
        self.scan.base = base

    def _feed_event(self, event: Json) -> None:
        if event.get("event") == "TurnFinished":
            self.add(SILENT | FINISH)
            self.scan.scripted &= not self.state.get("harness")
            self.scan.updated = max(self.scan.updated, _time_in(event.get("turn_id")))
        else:
            self.add_messages(event)

    def usage(self, record: Json) -> Usage | None:
        if record.get("type") in ("session", "model"):
            self.state["model"] = as_text(record.get("model"))
            self.state.setdefault("time", read_time(record.get("at")))
        counts = record["usage"]
        self.state["time"] = _time_in(record.get("turn_id")) or self.state.get("time", 0.0)
        return Usage(
            as_text(record.get("turn_id") or f"{self.state['time']} {as_text(counts)}"),
            self.state["time"],
            self.state.get("model", ""),
            tokens(counts, "input_tokens", "cache_write_tokens"),
            tokens(counts, "cache_read_tokens"),
            tokens(counts, "output_tokens"),
        )

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        if record["type"] == "compaction":
            return [Message("user", [Block("summary", as_text(record.get("summary")))])]
        if record["type"] == "event":
            question = record.get("event") == "AsideStarted" and f"/btw {record.get('question')}"
            answer = record.get("event") == "AsideFinished" and as_text(record.get("answer"))
            return [Message("user", [Block("command", question or answer or "")])]
        meta, role = record.get("meta") or {}, record["role"]
        if role not in ROLES:
            raise ValueError("no such role")
        kind: Kind = "reply" if role == "assistant" else "context"
        if role == "user":
            kind = _VIA_KINDS.get(meta.get("via"), "context")
        blocks = [b for part in parts_of(record["content"]) for b in _blocks(part, kind, spill)]
        opens_turn = role == "user" and not meta.get("via")
        if "parts" in meta:
            return _restore(meta["parts"], blocks, opens_turn)
        return [Message(role, blocks, read_time(record.get("at")), opens_turn=opens_turn)]


def _blocks(part: Json, text_kind: Kind, spill: Spill) -> list[Block]:
    kind, text = part.get("kind"), as_text(part.get("text"))
    if kind == "ThinkingBlock":
        return [Block("thinking", text)]
    if kind == "ToolUseBlock":
        arguments = part.get("args") if part.get("malformed") is None else part["malformed"]
        return [tool_call(part.get("id"), part.get("name"), arguments)]
    if kind == "ToolResultBlock":
        text = "\n".join(as_text(piece.get("text")) for piece in parts_of(part.get("content")))
        text = whole_output(text, part.get("blob"), spill)
        exit_code = (part.get("error") or {}).get("exit_code")
        result = tool_result(part.get("tool_use_id"), text, part.get("is_error"), exit_code)
        return [result, *(_image(found, spill) for found in parts_of(part.get("images")))]
    if kind == "ImageBlock":
        return [_image(part, spill)]
    return [Block("attachment" if part.get("attached") else text_kind, text)]


def _image(part: Json, spill: Spill) -> Block:
    data = spill(as_text(part.get("ref"))) or b""
    return image(part.get("media_type"), base64.b64encode(data).decode())


def _restore(parts: list[Json], blocks: list[Block], opens_turn: bool) -> list[Message]:
    """Split a line into the messages that it was written from, and give blocks their kinds."""
    messages = []
    for part in parts:
        restored = [_restore_block(described, blocks) for described in part["blocks"]]
        role = part["role"] if part["role"] in ROLES else "system"
        message = Message(role, restored, read_time(part.get("at")), opens_turn=opens_turn)
        if type(keeps := part.get("keeps")) is int:
            message.keeps = min(max(0, keeps), 2**31)
        messages.append(message)
    return messages


def _restore_block(described: Json, blocks: list[Block]) -> Block:
    kind: Kind = described["kind"] if described["kind"] in KINDS else "context"
    if kind == "image":
        return image(described.get("media_type"), described.get("data"))
    block = blocks[described["index"]] if "index" in described else Block(kind, "")
    if kind == block.kind or kind not in ("tool_call", "tool_result"):
        block.kind = kind
    block.text = as_text(described.get("text")) or block.text
    if type(exit_code := described.get("exit_code")) is int:
        block.exit_code, block.failed = exit_code, block.failed or bool(exit_code)
    return block


def _time_in(ulid: object) -> float:
    digits = [ULID_DIGITS.find(digit) for digit in as_text(ulid)[:10]]
    if len(digits) < 10 or -1 in digits:
        return 0.0
    return read_time(sum(digit << 5 * (9 - place) for place, digit in enumerate(digits)))


READER = EdgarReader
