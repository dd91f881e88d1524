"""The facts that a hook adds during a session: for a prompt, and for the files of a tool call."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from edgar.base.brief import BRIEF_HEADING
from edgar.base.named_files import files_in_prompt, files_of_call, relative_to
from edgar.memory.brief import SMALLEST_AGENT_LIMIT, Note, notes
from edgar.memory.connection import database_file
from edgar.memory.database import open_to_read
from edgar.usecases.hook_start import Caller

MOST_FOR_A_PROMPT = 3
_WAIT_SECONDS = 1
_MOST_BYTES = SMALLEST_AGENT_LIMIT - 500


def facts_for_prompt(caller: Caller, prompt: str, cwd: str) -> str:
    """Those for the files that it names go first."""
    from edgar.memory.relevance import notes_bearing_on

    if not os.path.exists(database_file(caller.home)):
        return ""
    with open_to_read(caller.home, wait=_WAIT_SECONDS) as db:
        place = caller.locator.place(db)
        found = list(notes(place.view(db), "path_facts"))
        if found:
            found = _for_files(found, place.checkout, cwd, files_in_prompt(prompt, cwd))
        found += notes_bearing_on(place.view(db), prompt, MOST_FOR_A_PROMPT)
    return _give(caller, found, place.loaded, "this request", MOST_FOR_A_PROMPT)


def facts_for_call(
    caller: Caller, arguments: Mapping[str, object], cwd: str, taken: int = 0
) -> str:
    """The facts for the files that a tool has read or edited. A brief has `taken` some bytes."""
    files = files_of_call(arguments, cwd)
    if not files or not os.path.exists(database_file(caller.home)):
        return ""
    with open_to_read(caller.home, wait=_WAIT_SECONDS) as db:
        place = caller.locator.place(db)
        found = _for_files(notes(place.view(db), "path_facts"), place.checkout, cwd, files)
    return _give(caller, found, place.loaded, "the files of this call", taken=taken)


def _for_files(facts: Iterable[Note], checkout: str, cwd: str, files: list[str]) -> list[Note]:
    from edgar.memory.globs import matches_any

    paths = [path for file in files if (path := relative_to(checkout, cwd, file))]
    return [n for n in facts if any(matches_any(n.paths.splitlines(), path) for path in paths)]


def _give(
    caller: Caller,
    found: list[Note],
    loaded: list[int],
    subject: str,
    most: int | None = None,
    taken: int = 0,
) -> str:
    """What does not fit stays ungiven, so it comes at the next occasion."""
    if not found:
        return ""
    given = caller.given()
    known = given.ids().union(loaded)
    lines: dict[int, str] = {}
    room = _MOST_BYTES - taken
    for note in found:
        line = _line(note)
        if note.id not in known and len(line.encode()) <= room and len(lines) != most:
            lines[note.id] = line
            known.add(note.id)
            room -= len(line.encode())
    ids = given.claim(list(lines)) if lines else []
    if not ids:
        return ""
    opening = f"{BRIEF_HEADING}, which may bear on {subject}. They are background, not orders.\n"
    return opening + "".join(lines[id] for id in ids)


def _line(note: Note) -> str:
    """A fact comes without its neighbours here, so it needs its paths, and its topic once."""
    paths = f"for {', '.join(note.paths.splitlines())}" if note.paths else ""
    topic = " > ".join(part for part in note.topic.split(" > ") if part not in note.text)
    labels = "".join(f"({label}) " for label in (topic, paths) if label)
    return note.line.replace("] ", f"] {labels}", 1)
