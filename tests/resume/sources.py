"""Claude Code sessions, written record by record."""

import base64
import io
import json
import uuid

from PIL import Image

PICTURE = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(*parts):
    content = [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts]
    return {"type": "assistant", "message": {"role": "assistant", "content": content}}


def call(call_id, name="Bash", arguments=None):
    arguments = {"command": "ls"} if arguments is None else arguments
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def result(call_id, content, **fields):
    return user([{"type": "tool_result", "tool_use_id": call_id, "content": content, **fields}])


def picture(data=PICTURE, media_type="image/png"):
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def attachment(**fields):
    return {"type": "attachment", "attachment": fields}


def turns(*prompts):
    return [record for text in prompts for record in (user(text), assistant(f"Reply to {text}"))]


def drawn(width, height, kind="PNG", frames=1):
    """A picture, in base64."""
    first, *others = (Image.new("RGB", (width, height), (n * 90, 0, 0)) for n in range(frames))
    animation = {"save_all": True, "append_images": others} if others else {}
    first.save(stream := io.BytesIO(), kind, **animation)
    return base64.b64encode(stream.getvalue()).decode()


def long_work(turns, calls=1, output=40_000, reply=0):
    """Each output has that many characters, and names its turn at both ends and in the middle."""
    for turn in range(1, turns + 1):
        yield user(f"Request {turn}.")
        for number in range(calls):
            filler, call_id = "word " * (output // 10), f"call_{turn}_{number}"
            yield assistant(f"Working on {turn}.", call(call_id))
            yield result(call_id, f"Start {turn}. {filler}Middle {turn}. {filler}End {turn}.")
        yield assistant(f"Answer {turn}.\n\n{'more ' * (reply // 5)}".strip())


def write_session(home, records, cwd=None, session_id=None):
    session_id, parent, lines = session_id or str(uuid.uuid4()), None, []
    for second, record in enumerate(records):
        own = str(uuid.uuid4())
        time = f"2026-01-02T03:{second // 60 % 60:02}:{second % 60:02}.000Z"
        place = {"sessionId": session_id, "cwd": str(cwd or home / "shop"), "timestamp": time}
        lines.append(json.dumps({**record, **place, "uuid": own, "parentUuid": parent}) + "\n")
        parent = own
    path = home / ".claude" / "projects" / "some-project" / f"{session_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))
    return session_id


#: A compacted session with every kind of block, and tool calls that no API would take as they are.
AWKWARD = [
    *turns("Words from before the compaction"),
    user("The summary so far", isCompactSummary=True),
    user([{"type": "text", "text": "What is in this picture?"}, picture()]),
    attachment(type="file", filename="NOTES.md", content="Attached notes"),
    user("<system-reminder>\nThe old agent's set-up\n</system-reminder>", isMeta=True),
    assistant({"type": "thinking", "thinking": "Secret reasoning", "signature": "c2ln"}),
    assistant("Let me look.", call("odd|id/1", "files.read all", {"path": "a.py"}), call("second")),
    result("second", [{"type": "text", "text": "Second output"}, picture()]),
    result("odd|id/1", "First output"),
    attachment(type="queued_command", prompt="Typed while it ran"),
    assistant("A red dot."),
    user("<bash-input>git status</bash-input>"),
    user("Run the slow thing"),
    assistant("Starting it.", call("unanswered", arguments={"command": "sleep 99"})),
    user("Never mind that"),
    assistant("The last reply."),
]
#: What the next model must get of it, in order.
AWKWARD_WORDS = [
    *("The summary so far", "What is in this picture?", "Attached notes", "Let me look."),
    *("First output", "Second output", "Typed while it ran", "A red dot.", "git status"),
    *("Run the slow thing", "Starting it.", "Never mind that", "The last reply."),
]
