"""The first line of a transcript in edgar's format, for the notes that no scan keeps."""

from __future__ import annotations

from pathlib import Path

from edgar.transcript.jsonl import Records
from edgar.transcript.model import Json


def head_of(path: Path) -> Json:
    with path.open("rb") as stream:
        return next((record for _, _, record in Records(stream)), {})
