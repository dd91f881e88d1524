"""Where edgar looks, what it found, and what is wrong, each with its remedy."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.base.text import count, one_line
from edgar.render.themes import load_themes
from edgar.search.sessions import Session
from edgar.usecases.connecting import connected_agents
from edgar.usecases.memory.health import health
from edgar.usecases.sessions.browsing import EXPIRY_WARNING_DAYS, days_left
from edgar.usecases.sessions.library import library_of, reads_index


class Finding(NamedTuple):
    topic: str
    ok: bool
    message: str
    remedy: str = ""


class Place(NamedTuple):
    agent: str
    folder: str
    exists: bool
    sessions: int


def places(context: Context) -> list[Place]:
    library = library_of(context)
    sessions = library.visible()
    return [
        Place(
            agent,
            str(folder),
            os.path.isdir(folder),
            sum(s.agent == agent and s.path.startswith(f"{folder}{os.sep}") for s in sessions),
        )
        for agent, folder in library.catalog.folders()
    ]


def examine(context: Context) -> list[Finding]:
    findings = list(_settings(context))
    for topic, part in (("Sessions", _sessions), ("Agents", _connections)):
        try:
            findings += part(context)
        except (EdgarError, OSError) as error:
            cause, _, remedy = explain(error).rpartition(". ")
            findings.append(Finding(topic, False, f"{cause}.", remedy))
    return findings + [Finding("Memory", *finding) for finding in health(context)]


def _connections(context: Context) -> list[Finding]:
    connected = ", ".join(connected_agents(context))
    message = f"Connected: {connected}." if connected else "None is connected. See `edgar connect`."
    return [Finding("Agents", True, message)]


def _settings(context: Context) -> Iterator[Finding]:
    home = context.home
    yield Finding("Settings", True, f"Data is in {home.data}, and the cache in {home.cache}.")
    state = "" if home.config_file.exists() else " (not there, so all are defaults)"
    yield Finding("Settings", True, f"Settings are read from {home.config_file}{state}.")
    for problem in (*context.config.problems, *load_themes(context).problems):
        yield Finding("Settings", False, problem, "Mend that file.")


@reads_index
def _sessions(context: Context) -> list[Finding]:
    library = library_of(context)
    index, sessions = library.index, library.visible()
    findings = [_place(place) for place in places(context)]
    findings += [
        Finding("Where edgar looks", False, p, "Mend that.") for p in library.catalog.problems
    ]
    findings += _damage(sessions)
    if index.rows("PRAGMA quick_check") != [("ok",)]:
        index.discard()
        library.refresh()
        findings.append(Finding("Index", True, "It was damaged, and has been made anew."))
    if index.in_memory:
        message = f"{index.path} cannot be written, so each run reads all that has changed."
        findings.append(Finding("Index", False, message, "Make it writable, or free some space."))
    else:
        size = index.path.stat().st_size / 1e6
        findings.append(Finding("Index", True, f"{index.path} is sound ({size:.1f} MB)."))
    kept = count(sum(session.kept for session in sessions), "session")
    findings.append(Finding("Clean-up", True, f"{kept} kept in {library.catalog.kept.root}."))
    expiring = days_left(session for session in sessions if not session.subagent_of)
    for session_id, days in sorted(expiring.items(), key=lambda item: item[1]):
        session = library.sessions().by_id[session_id]
        when = f"in {count(days, 'day')}" if days else "at any time"
        message = f"{session.agent} may delete {session_id} ({one_line(session.title, 30)}) {when}."
        remedy = "Run `edgar keep ID`, or `edgar keep --all`."
        findings.append(Finding("Clean-up", False, message, remedy))
    if not expiring:
        message = f"No session is due for deletion in the next {EXPIRY_WARNING_DAYS} days."
        findings.append(Finding("Clean-up", True, message))
    return findings


def _place(place: Place) -> Finding:
    if place.exists and not os.access(place.folder, os.R_OK | os.X_OK):
        message = f"{place.agent}: {place.folder} cannot be read."
        return Finding("Where edgar looks", False, message, "Check its permissions.")
    found = count(place.sessions, "session") if place.exists else "no such folder"
    return Finding("Where edgar looks", True, f"{place.agent}: {place.folder} ({found})")


def _damage(sessions: list[Session]) -> Iterator[Finding]:
    for session in sessions:
        if session.damaged:
            message = f"{session.path} has {count(session.damaged, 'damaged line')}."
            remedy = "Every whole record is shown. `edgar save ID` writes a clean copy."
            yield Finding("Sessions", False, message, remedy)
        for problem in session.problems.splitlines():
            remedy = "Restore the file from a backup or the trash, or `edgar trash` the session."
            yield Finding("Sessions", False, f"{session.id}: {problem}", remedy)
    unknown = Counter((s.agent, name) for s in sessions for name in s.unknown.splitlines())
    for (agent, name), number in unknown.most_common():
        message = f"{agent}: the record type `{name}` is unknown, in {count(number, 'session')}."
        remedy = "Such records are skipped. If messages are missing, upgrade edgar."
        yield Finding("Sessions", False, message, remedy)
    if not any(session.damaged or session.problems for session in sessions):
        yield Finding("Sessions", True, f"{count(len(sessions), 'session')} read, none damaged.")
