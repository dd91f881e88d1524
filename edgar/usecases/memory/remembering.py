"""`/remember`, wherever it is typed, and which project's memory a command is about."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import one_line

if TYPE_CHECKING:
    from edgar.sessions.session import Session

_FLAG = "--global"
#: After these words, a final `--global` is what the fact is about: "Never use --global".
_TAKES_A_FLAG = (
    r"(?i)\b(?:with|without|use|uses|using|pass|passing|needs?|avoid|never|not|no|the|flag|or|"
    r"config|install|add|npm i)$"
)


class Remember(NamedTuple):
    text: str
    everywhere: bool


def parse_remember(typed: str) -> Remember:
    """`--global` may stand at either end. The text keeps its lines."""
    text = typed.strip()
    if text.split(maxsplit=1)[:1] == [_FLAG]:
        return Remember(text.removeprefix(_FLAG).strip(), True)
    before = text.removesuffix(_FLAG)
    if not before[-1:].isspace():
        return Remember(text, False)
    last_line = before.rpartition("\n")[2].strip()
    if last_line.count("`") % 2 or re.search(_TAKES_A_FLAG, last_line[-20:]):
        return Remember(text, False)
    return Remember(before.strip(), True)


def remember(context: Context, typed: str) -> str:
    from edgar.usecases.memory.adding import add

    text, everywhere = parse_remember(typed)
    message = add(context, text, everywhere=everywhere).message
    if not everywhere and text.endswith(f" {_FLAG}"):
        return f"{message}\nIts last word, {_FLAG}, is part of it. For all projects, put it first."
    return message


def context_of(context: Context, session: Session) -> Context:
    """The context of the project that a session belongs to."""
    from edgar.usecases.sessions.library import library_of
    from edgar.usecases.sessions.navigation import is_in_this_project

    # A stranger may have chosen the folder of an adopted session.
    if session.adopted or not os.path.isabs(session.project):
        return context
    if is_in_this_project(context, session):
        return context
    folder = library_of(context).projects.present_folder(session.cwd, session.updated)
    return context.in_folder(folder or session.project)


def projects_with_memory(context: Context) -> list[str]:
    """The folders of the projects that have facts, this one first."""
    from edgar.base.known_projects import KnownProjects
    from edgar.memory.projects import roots_with_facts
    from edgar.memory.store import reading

    with reading(context) as store:
        roots = roots_with_facts(store.db, except_for=store.projects)
    known = KnownProjects(context.home)
    present = sorted({known.present_folder(root) or root for root in roots})
    return list(dict.fromkeys([str(context.project.root), *present]))


def project_named(context: Context, name: str) -> Context:
    """`name` is a folder, or the last part of that of a project with facts."""
    folder = os.path.abspath(context.cwd / os.path.expanduser(name))
    known = projects_with_memory(context)
    named = [root for root in known if os.path.basename(root).casefold() == name.casefold()]
    if len(named) > 1:
        raise EdgarError(f"Several projects are named {name}.", f"Give one of {', '.join(named)}.")
    if named or folder in known or os.path.isdir(folder):
        return context.in_folder(named[0] if named else folder)
    raise EdgarError(
        f"`{one_line(name, 200)}` is neither a folder nor a project with facts.",
        f"Give a folder, or one of: {', '.join(map(os.path.basename, known))}.",
    )
