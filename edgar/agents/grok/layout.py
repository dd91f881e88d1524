"""The files in the folder of a Grok Build session."""

from pathlib import Path
from typing import Any

from edgar.agents.finding import text_in
from edgar.transcript.source import Source

#: What the screen shows. The model's own history lies beside it, and loses rewound turns.
UPDATES = "updates.jsonl"
SUMMARY = "summary.json"


def own_folder(source: Source) -> Path | None:
    """None for a copy of the transcript that lies elsewhere."""
    path = Path(source.path)
    return path.parent if path.parts[-2:] == (source.id, UPDATES) else None


def is_subagent(about: dict[str, Any]) -> bool:
    return text_in(about, "session_kind").startswith("subagent")
