"""A transcript that is given by its path: telling its format from its records."""

from __future__ import annotations

import hashlib
from itertools import islice
from pathlib import Path

from edgar.agents import AGENTS
from edgar.base.errors import EdgarError
from edgar.transcript.file import TranscriptFile
from edgar.transcript.jsonl import LINE_LIMIT, Records
from edgar.transcript.source import Source, file_stamp, open_stream

_RECORDS_TRIED = 200


def open_foreign(path: Path, *, trusted: bool) -> TranscriptFile:
    """Read the file, as whichever agent's it is."""
    stamp = file_stamp(str(path))
    if stamp is None:
        state = "is empty" if path.is_file() else "is not a file" if path.exists() else "is missing"
        raise EdgarError(f"{path} {state}. Give the path of a saved session or a transcript.")
    key = f"file-{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    source = Source("", key, key, str(path), stamp)
    agent = _agent_of(source)
    file = TranscriptFile(source._replace(agent=agent), AGENTS[agent].reader, trusted=trusted)
    file.read()
    return file


def _agent_of(source: Source) -> str:
    with open_stream(source.path) as stream:
        if b"}\r{" in stream.read(2**16):
            raise EdgarError(f"{source.path} ends lines with CR alone. Save it with LF or CRLF.")
        records = Records(stream)
        for _, _, record in islice(records, _RECORDS_TRIED):
            if "messages" in record:
                break
            for name, agent in AGENTS.items():
                if agent.reader.recognises(record):
                    return name
    # Two agents can store a session as one JSON document, which their readers turn into lines.
    for name in ("opencode", "gemini") if not source.path.endswith(".db") else ():
        with AGENTS[name].reader.open(source) as stream:
            for _, _, record in islice(Records(stream), 1):
                if AGENTS[name].reader.recognises(record):
                    return name
    if records.oversized:
        raise EdgarError(f"{source.path} has a line over {LINE_LIMIT}. Remove it.")
    raise EdgarError(
        f"{source.path} is not a session: no line of it is a record that edgar knows. "
        "Give a file from `edgar save`, or an agent's own transcript."
    )
