"""Chat Completions for the mock model. It has one more directive: SAY: "the reply"."""

import json
import re
import time

from tests.clients import mock_model
from tests.clients.mock_model import CACHED, FRESH, OUTPUT, THOUGHT, Call, Reply

DIRECTIVE = re.compile(r"\b(RUN|MCP|TOOL|SAY): (.+)")
INJECTED = re.compile(r"\s*<(system-reminder|hook_result)\b.*</\1>\s*", re.DOTALL)
SHELLS = {*mock_model.SHELL_TOOLS, "run_terminal_command", "terminal", "exec"}
USAGE = {
    "prompt_tokens": FRESH + CACHED,
    "prompt_tokens_details": {"cached_tokens": CACHED},
    "completion_tokens": OUTPUT,
    "total_tokens": FRESH + CACHED + OUTPUT,
}


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


def plan(body, number):
    messages = [m for m in body["messages"] if not INJECTED.fullmatch(text_of(m))]
    prompt = mock_model.pending_text({"messages": messages})
    reply = Reply(f"Mock reply {number}.", None, "THINK" in prompt)
    verb, rest = (DIRECTIVE.findall(prompt) or [("", "")])[-1]
    if verb == "SAY":
        return Reply(json.JSONDecoder().raw_decode(rest)[0], None, reply.think)
    wanted, _, given = rest.partition(" ")
    for tool in (tool["function"] for tool in body.get("tools") or () if verb):
        if verb == "RUN" and tool["name"] in SHELLS:
            arguments = {"command": rest}
            if "description" in tool.get("parameters", {}).get("required", ()):
                arguments["description"] = "Run a command"
        elif verb != "RUN" and tool["name"].endswith(wanted):
            arguments = json.JSONDecoder().raw_decode(given or "{}")[0]
        else:
            continue
        return Reply(f"Calling {tool['name']}.", Call(tool["name"], arguments), reply.think)
    return reply


def broken_rule(messages):
    """Each call is answered by the tool messages that follow it at once, and by no other."""
    waiting = set()
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                return "a tool message answers no call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        else:
            waiting = {call["id"] for call in message.get("tool_calls") or ()}
    return "a tool call has no answer" if waiting else None


def message_for(reply):
    message = {"role": "assistant", "content": reply.text}
    if reply.think:
        message["reasoning_content"] = THOUGHT
    if reply.call:
        function = {"name": reply.call.name, "arguments": json.dumps(reply.call.arguments)}
        call = {"index": 0, "id": mock_model.new_id("call"), "type": "function"}
        message["tool_calls"] = [{**call, "function": function}]
    return message


class ChatHandler(mock_model.Handler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        if not path.endswith("/chat/completions"):
            return super().do_POST()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = plan(body, self.server.record(path, body))
        if rule := broken_rule(body["messages"]):
            return self.send_error(400, rule)
        message, finish = message_for(reply), "tool_calls" if reply.call else "stop"
        head = {"id": mock_model.new_id("chatcmpl"), "created": int(time.time())}
        head["model"] = body.get("model")
        if not body.get("stream"):
            choices = [{"index": 0, "message": message, "finish_reason": finish}]
            return self.send_json(
                {**head, "object": "chat.completion", "choices": choices, "usage": USAGE}
            )
        head["object"] = "chat.completion.chunk"
        parts = [k for k in ("reasoning_content", "content", "tool_calls") if k in message]
        deltas = [{"role": "assistant", part: message[part]} for part in parts]
        chunks = [{"choices": [{"index": 0, "delta": d, "finish_reason": None}]} for d in deltas]
        last = {"index": 0, "delta": {}, "finish_reason": finish}
        chunks.append({"choices": [last], "usage": USAGE})
        frames = "".join(f"data: {json.dumps({**head, **chunk})}\n\n" for chunk in chunks)
        return self.send_body("text/event-stream", f"{frames}data: [DONE]\n\n")
