"""Copilot CLI's subagents, whose events lie among those of their caller."""

from __future__ import annotations

import re
import zlib
from typing import IO

from edgar.base import log
from edgar.base.when import read_time
from edgar.transcript.source import Revision, Source, Storage

_CHUNK_BYTES = 2**20
_STARTED = b'"subagent.started"'
_AGENT_ID = re.compile(rb'"agentId": ?"([\w-]{1,80})"')
_CALL_ID = re.compile(rb'"toolCallId": ?"([\w-]{1,80})"')
_TIME = re.compile(rb'"timestamp": ?"([^"]+)"')


class _SubagentEvents(Storage):
    def open(self, source: Source) -> IO[bytes]:
        import io

        from edgar.agents.copilot_cli.records import events_of
        from edgar.transcript.codec import dumps
        from edgar.transcript.stream import open_stream

        with open_stream(source.path) as stream:
            events = events_of(source.id.rpartition("/")[2], stream)
            return io.BytesIO(b"".join(dumps(event) + b"\n" for event in events))


SUBAGENT_EVENTS = _SubagentEvents()


def subagents_in(path: str) -> dict[str, Revision]:
    """By id. A subagent's revision is that of its last event, so its caller can grow alone."""
    last_lines: dict[bytes, bytes] = {}
    try:
        with open(path, "rb") as file:
            while chunk := file.read(_CHUNK_BYTES) + file.readline(_CHUNK_BYTES):
                last_lines |= dict.fromkeys(_started_in(chunk), b"")
                for name in last_lines:
                    position = chunk.rfind(b'"%b"' % name)
                    if position >= 0:
                        last_lines[name] = _line_at(chunk, position)
    except OSError as error:
        log.fault("A session's subagents cannot be listed", error)
    return {name.decode(): _revision(line) for name, line in last_lines.items()}


def _started_in(chunk: bytes) -> list[bytes]:
    names, position = [], -1
    while (position := chunk.find(_STARTED, position + 1)) >= 0:
        line = _line_at(chunk, position)
        # Older versions knew a subagent only by the call that started it.
        found = _AGENT_ID.search(line) or _CALL_ID.search(line)
        if found and re.match(rb'\W*type": ?' + _STARTED, line):
            names.append(found[1])
    return names


def _line_at(chunk: bytes, position: int) -> bytes:
    end = chunk.find(b"\n", position)
    return chunk[chunk.rfind(b"\n", 0, position) + 1 : len(chunk) if end < 0 else end]


def _revision(line: bytes) -> Revision:
    times = _TIME.findall(line)
    seconds = read_time(times[-1].decode(errors="replace")) if times else 0
    return Revision(min(int(seconds), 2**33) * 10**9, len(line), (zlib.crc32(line),))
