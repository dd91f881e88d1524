"""What an editor task sent to its model, found for each request on its screen."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import NamedTuple

from edgar.agents.cline.task_calls import Report, fields_of
from edgar.agents.content import parts_of, text_and_images
from edgar.base.when import read_time
from edgar.transcript.model import Json, as_object, as_text

_FOLDER = r"(?m)^# Current (?:Working|Workspace) Directory \((?!Primary: )(.+)\) Files$"
#: Before native tool calls, each result was text under such a line.
_RESULT_HEADING = r"^\[\w[^\n]*\] Result:\s*"
_SURROUNDINGS = "<environment_details>"


class _Request(NamedTuple):
    position: int
    entry: Json


class Requests:
    """Each method takes a position in the screen's list."""

    def __init__(self, screen: list[object], sent: list[object]) -> None:
        self._requests = [
            _Request(position, entry)
            for position, entry in enumerate(map(as_object, screen))
            if entry.get("say") == "api_req_started"
        ]
        self._sent = [as_object(message) for message in sent]
        timed = (m for m in self._sent if m.get("role") == "user" and not m.get("isSummary"))
        self._by_time = sorted(filter(_time_of, timed), key=_time_of)

    def cwd(self) -> str:
        first = self._sent[0].get("content") if self._sent else self._content(0)
        folders = re.findall(_FOLDER, text_and_images(first)[0])
        return folders[-1] if folders else ""

    def model(self, position: int) -> str:
        text = _text_of(parts_of(self._content(self._next(position))))
        found = re.search(r"<model>([^<\n]+)</model>", text.rpartition(_SURROUNDINGS)[2])
        return found[1] if found else ""

    def was_cancelled(self, position: int) -> bool:
        """Of the request before that position."""
        number = self._next(position) - 1
        return number >= 0 and bool(fields_of(self._requests[number].entry).get("cancelReason"))

    def reports(self, position: int) -> list[Report]:
        """The tools' results in the next request from that position."""
        parts = parts_of(self._content(self._next(position)))
        results = [part for part in parts if part.get("type") == "tool_result"]
        texts = [text_and_images(result.get("content"))[0] for result in results]
        if results:
            texts = [re.sub(_RESULT_HEADING, "", text) for text in texts]
        else:
            text = _text_of(parts)
            texts = re.split(f"(?m){_RESULT_HEADING}", text.rpartition(_SURROUNDINGS)[0] or text)[
                1:
            ]
        return [Report(text.strip()) for text in texts]

    def _next(self, position: int) -> int:
        return bisect_left(self._requests, position, key=lambda request: request.position)

    def _content(self, number: int) -> object:
        """Cline notes the message's place, Roo Code its time, and older versions a copy of it."""
        if number >= len(self._requests):
            return None
        entry = self._requests[number].entry
        before = entry.get("conversationHistoryIndex")
        if type(before) is int and 0 <= before + 1 < len(self._sent):
            return self._sent[before + 1].get("content")
        found = bisect_left(self._by_time, _time_of(entry), key=_time_of)
        following = self._requests[number + 1 : number + 2]
        for message in self._by_time[found : found + 1]:
            if not following or _time_of(message) < _time_of(following[0].entry):
                return message.get("content")
        return fields_of(entry).get("request")


def _time_of(record: Json) -> float:
    return read_time(record.get("ts"))


def _text_of(parts: list[Json]) -> str:
    return "\n".join(as_text(part.get("text")) for part in parts)
