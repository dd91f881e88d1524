"""Reading a session's events from its transcripts, its subagents' included."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from edgar.replay.commands import Reach, reach_of
from edgar.replay.events import Committed, Copied, Disturbed, Edited, Event, Shown, turn_name
from edgar.transcript.commits import commits_made, may_commit
from edgar.transcript.copies import FileCopy
from edgar.transcript.edits import PATH_KEYS, file_diffs
from edgar.transcript.file import TranscriptFile
from edgar.transcript.flags import CALL, COMMAND, PROMPT, RESULT
from edgar.transcript.history import History, Ref
from edgar.transcript.jsonl import Records
from edgar.transcript.model import Block, Message, as_object, as_text
from edgar.transcript.tools import shell_command

_SNAPSHOT_SECONDS = 5
_READING_TOOLS = ("read", "read_file")
_DELEGATING_TOOLS = ("task", "agent", "spawn_agent")
_CODE_TOOL = r"(?i)(?:^|__)(?:exec|js_repl|python|(?:execute|run)_?code)$"
_WRITING_TOOL = r"(?i)__.*(?:write|edit|replace|insert|rename|move|delete|create)"

#: Makes a recorded path relative to the project, or leaves it whole if it lies elsewhere.
Locate = Callable[[str], str]


class Track(NamedTuple):
    """The history of the session itself, or of a subagent."""

    history: History
    locate: Locate
    #: Of a subagent: the session's turn that it worked for.
    turn: int | None = None


class _Call(NamedTuple):
    block: Block
    result: Block | None
    turn: int
    began: float
    ended: float
    file: TranscriptFile
    locate: Locate
    by_subagent: bool

    def path(self, recorded: str) -> str:
        fields = as_object(self.block.arguments)
        folder = as_text(fields.get("workdir") or fields.get("dir_path"))
        return _located(self.locate, self.file, folder, recorded)


class Timeline:
    def __init__(self, own: Track, subagents: Sequence[Track], *, trusted: bool) -> None:
        """No side file is opened for a session that is not `trusted`."""
        self._trusted = trusted
        requests = [ref for ref in own.history.refs if ref.flags & PROMPT]
        self._turn_starts = [ref.load().time for ref in requests]
        self._turns_before = requests[0].turn - 1 if requests else 0
        self._copies: dict[str, list[FileCopy]] = defaultdict(list)
        self.events: list[Event] = []
        calls: list[_Call] = []
        relayed: list[_Call] = []
        for track in (own, *subagents):
            # A subagent can start with a copy of its caller's conversation.
            known = {call.block.call_id for call in calls} if track.turn else set()
            calls += [c for c in self._calls(track) if c.block.call_id not in known]
            relayed += self._read_records(track)
        known = {call.block.call_id for call in calls}
        calls += [call for call in relayed if call.block.call_id not in known]
        subagent_times = [call.began for call in calls if call.by_subagent]
        for call in calls:
            self.events += self._events_of(call, subagent_times)
        self.events += [*_rewound_edits(own), *_parents_later_edits(own)]
        self.events.sort(key=lambda event: (event.turn, event.time))

    def turn_at(self, time: float) -> int:
        return self._turns_before + bisect_right(self._turn_starts, time)

    def _calls(self, track: Track) -> Iterator[_Call]:
        waiting: dict[str, _Call] = {}
        time = 0.0
        for ref in track.history.refs:
            if not (ref.flags & (CALL | RESULT | COMMAND) or ref.entry in ref.file.scan.edits):
                continue
            message = ref.load()
            time = max(time, message.time)
            turn = ref.turn
            if track.turn is not None:  # A subagent in the background can outlast its turn.
                turn = max(track.turn, self.turn_at(time)) if time else track.turn
            for block in message.blocks:
                call = _Call(
                    block, None, turn, time, time, ref.file, track.locate, track.turn is not None
                )
                if block.kind == "tool_call":
                    if block.call_id in waiting:
                        yield waiting.pop(block.call_id)
                    waiting[block.call_id] = call
                elif block.kind == "tool_result" and block.call_id in waiting:
                    yield waiting.pop(block.call_id)._replace(result=block, ended=time)
                elif block.kind == "command" and block.text.startswith(("!", "$ ")):
                    self._add_escape(call)
                elif block.kind == "context" and block.call_id:
                    yield call._replace(result=block)  # The client made this edit without a tool.
        yield from waiting.values()

    def _add_escape(self, call: _Call) -> None:
        """The person ran it between turns, so it comes after the turn that holds it."""
        command = call.block.text.lstrip("!$ ").partition("\n")[0]
        self.events += _command_events(call._replace(turn=call.turn + 1), command)

    def _read_records(self, track: Track) -> list[_Call]:
        """Take in the copies of files, and return the calls that the records only relay."""
        ends = {ref.file: ref.end for ref in track.history.refs}
        calls: dict[str, _Call] = {}
        for file, end in ends.items():
            for found in self._side_notes(file, None if file is track.history.file else end):
                turn = self.turn_at(found.time)
                if isinstance(found, Message):
                    for block in found.blocks:
                        if block.kind == "tool_call":
                            calls[block.call_id] = _Call(
                                block, None, turn, found.time, found.time, file, track.locate, True
                            )
                        elif block.kind == "tool_result" and block.call_id in calls:
                            call = calls[block.call_id]
                            calls[block.call_id] = call._replace(result=block, ended=found.time)
                elif found.call_id:
                    self._copies[found.call_id].append(found)
                else:
                    self.events.append(self._snapshot(found, track, file))
        return list(calls.values())

    def _snapshot(self, copy: FileCopy, track: Track, file: TranscriptFile) -> Copied:
        time, starts = copy.time, self._turn_starts
        if copy.at_prompt and starts:
            # It is stamped a little before or after its prompt, even after the turn's first call.
            position = bisect_right(starts, time)
            nearby = starts[max(0, position - 1) : position + 1]
            nearest = min(nearby, key=lambda start: abs(start - copy.time))
            time = nearest if abs(nearest - time) <= _SNAPSHOT_SECONDS else time
        path = _located(track.locate, file, "", copy.path)
        return Copied(self.turn_at(time), time, path, copy.text, copy.at_prompt)

    def _side_notes(self, file: TranscriptFile, end: int | None) -> list[FileCopy | Message]:
        source = file.source if self._trusted and not file.scan.adopted else None
        found: list[FileCopy | Message] = []
        with file.stream() as stream:
            for _, _, record in Records(stream, 0, end):
                found += file.reader.file_copies(record, source)
                found += file.reader.relayed_messages(record)
        return found

    def _events_of(self, call: _Call, subagent_times: list[float]) -> Iterator[Event]:
        block, result, when = call.block, call.result, (call.turn, call.ended)
        copies = self._copies.get(block.call_id, [])
        yield from (Copied(*when, call.path(c.path), c.text) for c in copies if not c.after)
        diffs, command = file_diffs(block.name, block.arguments), shell_command(block.arguments)
        fields = as_object(block.arguments)
        path = next((as_text(fields[key]) for key in PATH_KEYS if key in fields), "")
        if diffs and result is None:
            reach = Reach(written=[call.path(diff.path) for diff in diffs])
            yield Disturbed(*when, reach, f"an edit without a result in {turn_name(call.turn)}")
        elif diffs and result and not result.failed:
            # A move reads the old file, so it goes before that file's deletion.
            sources = {diff.moved_from for diff in diffs}
            for diff in sorted(diffs, key=lambda d: d.action == "delete" and d.path in sources):
                origin = diff.moved_from and call.path(diff.moved_from)
                located = diff._replace(path=call.path(diff.path), moved_from=origin)
                yield Edited(*when, located, call.file.reader.deletes_line_end)
        elif command is not None and not diffs:
            yield from _command_events(call, command)
        elif block.name.lower() in _READING_TOOLS and result and path and not copies:
            yield Shown(*when, call.path(path), result.text)
        elif block.name.lower() in _DELEGATING_TOOLS:
            is_recorded = any(call.began <= time <= call.ended for time in subagent_times)
            only_reads = as_text(fields.get("subagent_type")).lower() in ("explore", "plan")
            if not (is_recorded or only_reads):
                yield Disturbed(
                    *when, Reach(any_file=True), f"a subagent in {turn_name(call.turn)}"
                )
        elif re.search(_CODE_TOOL, block.name):
            yield Disturbed(*when, Reach(any_file=True), f"a script in {turn_name(call.turn)}")
        elif re.search(_WRITING_TOOL, block.name) and any("path" in key.lower() for key in fields):
            yield Disturbed(
                *when, Reach(any_file=True), f"a server's tool in {turn_name(call.turn)}"
            )
        yield from (Copied(*when, call.path(c.path), c.text) for c in copies if c.after)


def _rewound_edits(own: Track) -> Iterator[Event]:
    """A rewind may or may not have taken the files back too."""
    refs = own.history.refs
    for position, dropped in own.history.rewound.items():
        if 0 <= position < len(refs):
            edits = [(ref.file, ref.entry) for ref in dropped]
            yield from _edits_before(refs[position], edits, own, "a turn that was rewound")


def _parents_later_edits(own: Track) -> Iterator[Event]:
    """A fork that went on in its parent's folder found the files as the parent had left them."""
    for last, first in pairwise(own.history.refs):
        file = last.file
        if file is not first.file and folder_of(file) == folder_of(first.file):
            began = first.load().time
            later = [(file, entry) for entry in file.scan.edits if entry > last.entry]
            edits = [(file, entry) for _, entry in later if file.message(entry).time <= began]
            yield from _edits_before(first, edits, own, "a later turn of its parent")


def _edits_before(
    ref: Ref, entries: list[tuple[TranscriptFile, int]], own: Track, cause: str
) -> Iterator[Event]:
    paths = [
        _located(own.locate, file, "", edit.path)
        for file, entry in entries
        for edit in file.scan.edits.get(entry, ())
        if edit.succeeded
    ]
    if paths:
        turn = ref.turn if ref.flags & PROMPT else ref.turn + 1
        yield Disturbed(turn, ref.load().time, Reach(written=paths), cause)


def _command_events(call: _Call, command: str) -> Iterator[Event]:
    reach, result = reach_of(command), call.result
    named = [*reach.written, *reach.removed]
    if call.file.scan.folders and not all(map(posixpath.isabs, named)):
        reach.any_file = True  # Its shell changed folders, so these may not be the files.
    written, removed = (list(map(call.path, paths)) for paths in (reach.written, reach.removed))
    if result is None or result.failed:
        written, removed = written + removed, []
    if reach.any_file or named:
        located = replace(reach, written=written, removed=removed)
        yield Disturbed(
            call.turn, call.ended, located, f"a shell command in {turn_name(call.turn)}"
        )
    if result and may_commit(call.block.arguments):
        for made in commits_made(call.block.arguments, result):
            yield Committed(call.turn, call.ended, made.sha, made.subject, call.began)
    shown = re.fullmatch(r"cat ([\w./-]+)", command)
    if shown and result:
        yield Shown(call.turn, call.ended, call.path(shown[1]), result.text)


def folder_of(file: TranscriptFile) -> str:
    return file.source.cwd or file.scan.cwd


def _located(locate: Locate, file: TranscriptFile, folder: str, recorded: str) -> str:
    """A relative path starts from the call's folder, and that from its own transcript's."""
    path = recorded.replace("\\", "/")
    for start in (folder, folder_of(file)):
        if not (path.startswith(("/", "~")) or path[1:2] == ":"):
            path = posixpath.join(start, path)
    return locate(path)
