"""Reading Codex's rollouts: a list in which each message stands twice, as an item and an event."""

from __future__ import annotations

import zlib

from edgar.agents.codex.decode import CALLS, OUTPUTS, arguments_of, decode, event_of, payload_of
from edgar.agents.content import parts_of
from edgar.base.when import read_time
from edgar.transcript.model import Json, Message, as_text
from edgar.transcript.reader import Reader, Spill, Usage, no_spill, tokens
from edgar.transcript.scan import CALL, FLAGS, PART, PROMPT, REPLY, RESULT, SILENT, UNDO

_QUIET_TYPES = ("world_state", "token_usage_record")
_ITEM_TYPES = ("message", "reasoning", "web_search_call", "compaction", "ghost_snapshot")
_REMEMBERED_CALLS = 64
_REMEMBERED_REPLIES = 8


class CodexReader(Reader):
    """`state` has the `prompt` and the `replies` that have been seen only once so far."""

    @classmethod
    def recognises(cls, record: Json) -> bool:
        enveloped = record.get("type") in ("session_meta", "response_item", "event_msg")
        return enveloped or "record_type" in record or _is_bare_header(record)

    @classmethod
    def decode(cls, record: Json, spill: Spill, companion: Json | None = None) -> list[Message]:
        return decode(record, companion)

    def feed(self, record: Json) -> None:
        kind, payload = record.get("type"), payload_of(record)
        if "doubted" in self.state:
            self._settle_doubt()
        if "ordinal" in record and self._is_repeat(record):
            return
        if kind == "response_item":
            self._feed_item(record, payload)
        elif kind == "event_msg":
            if payload.get("type") != "token_count":
                self._feed_event(record, *event_of(payload))
        elif kind == "turn_context":
            self.scan.model = as_text(payload.get("model")) or self.scan.model
            self.scan.cwd = self.scan.cwd or as_text(payload.get("cwd"))
        elif kind == "session_meta" or _is_bare_header(record):
            self._feed_header(payload)
        elif kind == "compacted":
            for _, from_event, number in self.state.pop("replies", ())[-1:]:
                if not from_event and number == len(self.entries) - 1 and "events" in self.state:
                    self.entries[number][FLAGS] = SILENT  # The summary, as the model wrote it.
            self.add_messages(record)
        elif payload is record and kind is not None and "enveloped" not in self.state:
            self._feed_item(record, payload)
        elif kind not in _QUIET_TYPES and "record_type" not in record:
            self.note_unknown(kind)

    def _feed_header(self, header: Json) -> None:
        scan = self.scan
        if scan.id:  # A fork by copy has its parent's header next.
            scan.parent = scan.parent or as_text(header.get("id"))
            return
        self.end_head()
        scan.id, scan.cwd = as_text(header.get("id")), as_text(header.get("cwd"))
        scan.parent = as_text(header.get("forked_from_id"))
        source = header.get("source")
        scan.scripted = source in ("exec", "mcp")
        if "originator" in header:
            self.state["enveloped"] = True
        if isinstance(base := header.get("history_base"), dict):
            scan.base = {"agent": "codex", "key": as_text(base["thread_id"])}
            scan.base["ordinal"] = int(base["end_ordinal_exclusive"])
        if isinstance(git := header.get("git"), dict):
            self.note_branch(git.get("branch"))
        if isinstance(source, dict) and "subagent" in source:
            self.state["subagent"] = scan.scripted = True
            spawn = (
                source["subagent"].get("thread_spawn") if type(source["subagent"]) is dict else {}
            )
            caller = header.get("parent_thread_id") or (spawn or {}).get("parent_thread_id")
            scan.subagent_of = as_text(caller)

    def _feed_item(self, record: Json, item: Json) -> None:
        kind = item.get("type")
        if kind in OUTPUTS:
            self._pair_output("result", item.get("call_id"), self.add(RESULT))
        elif kind in CALLS:
            number = self.add(CALL)
            raw = item.get("arguments") or item.get("input") or item.get("action")
            if type(raw) is not str or "Begin Patch" in raw or 'path"' in raw:
                self.note_edits(number, as_text(item.get("name")), arguments_of(item))
            self.state.pop("prompt", None)
        elif kind == "message" and item.get("role") == "user":
            self._feed_prompt(record, from_event=False)
        elif kind == "message" and item.get("role") == "assistant":
            if not (record.get("metadata") or {}).get("compaction_output"):
                self._feed_reply(record, item.get("content"), from_event=False)
        elif kind in _ITEM_TYPES:
            self.add_messages(record)
        else:
            self.note_unknown(kind)

    def _is_repeat(self, record: Json) -> bool:
        places = self.state.setdefault("ordinals", {})
        first = places.setdefault(str(record["ordinal"])[:20], [self.offset, self.length])
        return bool(first[0] != self.offset and self.reread(*first) == record)

    def _feed_event(self, record: Json, kind: object, event: Json) -> None:
        if kind in ("user_message", "UserMessage"):
            self._feed_prompt(record, from_event=True)
        elif kind in ("agent_message", "AgentMessage"):
            self._feed_reply(record, event.get("message", event.get("content")), from_event=True)
        elif kind in ("exec_command_end", "CommandExecution"):
            call_id = event.get("call_id") or event.get("id")
            self._pair_output("event", call_id, [self.offset, self.length])
        elif kind in ("task_started", "turn_started"):
            self.state["task"] = "started"
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            self.state.pop("task", None)
        elif kind == "thread_rolled_back":
            self.add(SILENT | UNDO, min(int(event["num_turns"]), 2**31))
            self.state.pop("prompt", None)
        elif kind == "thread_name_updated":
            self.scan.title = as_text(event.get("thread_name"))

    def _pair_output(self, side: str, call_id: object, place: int | list[int]) -> None:
        """A command's event holds all of its output, and comes before or after its item."""
        waiting = self.state.setdefault("outputs", {})
        other = waiting.pop(key := as_text(call_id), None)
        if other is None or type(other) is type(place):
            waiting[key] = place
            if len(waiting) > _REMEMBERED_CALLS:
                del waiting[next(iter(waiting))]
        elif side == "result":
            self.scan.companions[str(place)] = other
        elif isinstance(place, list):
            self.scan.companions[str(other)] = place

    def _feed_reply(self, record: Json, content: object, from_event: bool) -> None:
        self.state.pop("prompt", None)
        waiting = self.state.setdefault("replies", [])
        texts = [as_text(part.get("text")) for part in parts_of(content)]
        whole = _mark("".join(texts))
        # An item of several parts can have an event for each.
        for marks in ([whole], list(map(_mark, texts))) if waiting else ():
            twins = [twin for twin in waiting if twin[0] in marks and twin[1] != from_event]
            if len(twins) >= len(marks) > 0:
                for twin in twins[: len(marks)]:
                    waiting.remove(twin)
                return
        first = len(self.entries)
        if not (type(content) is str and self.add_reply(content, record.get("timestamp"))):
            self.add_messages(record)
        if len(self.entries) > first:
            waiting[:] = [*waiting[-_REMEMBERED_REPLIES:], [whole, from_event, first]]

    def _feed_prompt(self, record: Json, from_event: bool) -> None:
        state = self.state
        for message in self.messages(record, no_spill):
            mark = _mark("".join([b.text for b in message.blocks if b.kind != "image"]))
            twin, opens = state.get("prompt"), message.opens_turn
            if from_event:
                state["events"] = True
            if opens:
                state.pop("replies", None)
            if (
                twin
                and twin["event"] != from_event
                and (twin["mark"] == mark or (twin["opens"] and opens))
            ):
                self._merge_prompt(state.pop("prompt")["entry"], message, from_event)
                continue
            number = self.add_message(message)
            if opens and not from_event and "events" in state:
                state["doubted"] = [number, self.entries[number][FLAGS], self.offset + self.length]
                self.demote(number)  # Until its event says that it was typed.
            elif opens:
                self._settle_prompt(number, from_event)
            if opens or not (twin and twin["opens"]):
                state["prompt"] = {
                    "entry": number,
                    "event": from_event,
                    "mark": mark,
                    "opens": opens,
                }

    def _settle_doubt(self) -> None:
        """Where a damaged line follows a prompt's item, that line was its event."""
        number, flags, end = self.state.pop("doubted")
        if self.offset > end + len(b"\r\n\r\n"):
            self.entries[number][FLAGS] = flags
            self._settle_prompt(number, from_event=False)

    def _merge_prompt(self, number: int, message: Message, from_event: bool) -> None:
        """The event has the words as they were typed, and the item has the pictures."""
        item = self.entries[number][:PART] if from_event else [self.offset, self.length]
        self.scan.companions[str(number)] = item
        if from_event:
            self.replace(number, message)
            self._settle_prompt(number, from_event)
            # Until the first event, items that only looked typed were taken at their word.
            for earlier in self.state.pop("unconfirmed", ()):
                if earlier != number and not self._answered_between(earlier, number):
                    self.demote(earlier)

    def _answered_between(self, first: int, last: int) -> bool:
        return any(entry[FLAGS] & (REPLY | CALL) for entry in self.entries[first + 1 : last])

    def _settle_prompt(self, number: int, from_event: bool) -> None:
        state = self.state
        if not from_event:
            state["unconfirmed"] = [*state.get("unconfirmed", ())[-7:], number]
        elif state.get("task") == "prompted":
            self.entries[number][FLAGS] &= ~PROMPT  # Typed while the turn was running.
        elif "task" in state:
            state["task"] = "prompted"
        if "subagent" in state:
            self.demote(number, keep=PROMPT)

    def usage(self, record: Json) -> Usage | None:
        kind, payload, state = record.get("type"), payload_of(record), self.state
        if kind == "turn_context":
            state["model"] = as_text(payload.get("model"))
        elif kind == "session_meta":
            # A fork by copy repeats its ancestors' totals. The last header is the first ancestor's.
            state["family"] = as_text(payload.get("id"))
        elif kind == "token_usage_record":
            state["itemised"] = True
            return self._usage(as_text(payload["response_id"]), record, payload["usage"], {})
        elif payload.get("type") == "token_count" and "itemised" not in state:
            total, before = payload["info"]["total_token_usage"], state.get("total", {})
            state["total"] = total
            if total != before:
                key = f"{state.get('family')} {as_text(total)}"
                restarted = tokens(total, "input_tokens") < tokens(before, "input_tokens")
                return self._usage(key, record, total, {} if restarted else before)
        return None

    def _usage(self, key: str, record: Json, counts: Json, before: Json) -> Usage:
        sent, cached, output = (
            max(0, tokens(counts, name) - tokens(before, name))
            for name in ("input_tokens", "cached_input_tokens", "output_tokens")
        )
        model = as_text(record["payload"].get("model")) or self.state.get("model", "")
        time = read_time(record.get("timestamp"))
        return Usage(key, time, model, max(0, sent - cached), cached, output)


def _mark(text: str) -> int:
    return zlib.crc32(text.strip().encode())


def _is_bare_header(record: Json) -> bool:
    return "type" not in record and "id" in record and "timestamp" in record


READER = CodexReader
