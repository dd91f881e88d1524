"""Agents that other packages add, through the entry point `edgar.agents`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Container
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from edgar.agents.agent import Agent
from edgar.agents.description import Description, ShellMarks
from edgar.base import log
from edgar.base.errors import EdgarError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "edgar.agents"
PLUGIN_FAULT = "The fault is in the plug-in, not in the file. Upgrade or uninstall it."


class Plugins(NamedTuple):
    agents: dict[str, Agent]
    #: One for each plug-in that was left out.
    problems: list[EdgarError]


def load_plugins(taken: Container[str]) -> Plugins:
    plugins = Plugins({}, [])
    if not _is_any_declared():
        return plugins
    from contextlib import redirect_stdout
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            if entry.name in taken or entry.name in plugins.agents:
                raise ValueError("another agent has that name")
            # What it prints must not get into a command's JSON.
            with redirect_stdout(sys.stderr):
                plugins.agents[entry.name] = checked(entry.load(), entry.name)
        except (Exception, SystemExit) as error:
            log.fault(f"The plug-in {entry.name} cannot be loaded", error)
            plugins.problems.append(_problem(entry, error))
    return plugins


def checked(loaded: object, name: str) -> Agent:
    """Make an agent of what an entry point names. Every command reads its description."""
    agent = loaded() if isinstance(loaded, type) else loaded
    if not isinstance(agent, Agent):
        raise TypeError("it is not an edgar.adapter.Agent")
    description = agent.description
    if not isinstance(description, Description) or not isinstance(description.shell, ShellMarks):
        raise TypeError("its description is not a Description with ShellMarks")
    if description.name != name or not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", name):
        raise ValueError("its name must be its entry point's, in lower case, digits and dashes")
    shell, variables = description.shell, description.folder_variables
    lists = (shell.variables, shell.tool_call_variables, description.traces)
    texts = [description.title, description.program, description.project_folder]
    texts += [shell.session_variable, *variables, *variables.values()]
    if any(isinstance(each, str) for each in lists):
        raise TypeError("its description has a text where a tuple of texts belongs")
    if not all(isinstance(text, str) for each in (*lists, texts) for text in each):
        raise TypeError("its description has something else where a text belongs")
    return agent


def try_out(agent: Agent) -> EdgarError | None:
    """Ask what edgar asks of every agent. Elsewhere a failure there only goes to the log."""
    try:
        agent.reader().recognises({})
        agent.retention_days()
        agent.writer()
        agent.connector(None)
        agent.print_mode()
    except Exception as error:
        log.fault(f"The plug-in {agent.name} failed", error)
        cause = f"The plug-in `{agent.name}` fails ({type(error).__name__}: {error})."
        return EdgarError(cause, PLUGIN_FAULT)
    return None


def _problem(entry: EntryPoint, error: BaseException) -> EdgarError:
    package = entry.dist.name if entry.dist else entry.value
    return EdgarError(
        f"The plug-in `{entry.name}` is left out ({type(error).__name__}: {error}).",
        f"Upgrade or uninstall {package}.",
    )


def _is_any_declared() -> bool:
    """Importing `importlib.metadata` would add half to the time of a search, so look first."""
    heading = f"[{GROUP}]".encode()
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith(("dist-info", "egg-info")):
                    path = f"{folder or '.'}/{name}/entry_points.txt"
                    if os.access(path, os.R_OK):
                        with open(path, "rb", buffering=0) as file:
                            if heading in file.read():
                                return True
    return False
