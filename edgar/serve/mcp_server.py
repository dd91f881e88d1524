"""The MCP server. No tool takes a project: that is where the agent started it."""

import os
import threading
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context as Call
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from edgar.agents.actor import not_a_person
from edgar.agents.registry import AGENTS, programs
from edgar.base.context import Context
from edgar.base.errors import explain
from edgar.base.text import one_line
from edgar.usecases import serving
from edgar.usecases.hook_start import running_session
from edgar.usecases.memory import adding
from edgar.usecases.serving_blame import blame_page

INSTRUCTIONS = (
    "edgar holds the facts that the user approved for this project, and the project's past "
    "sessions with every coding agent. Use recall before asking about conventions or past "
    "decisions, and search_sessions to find earlier work. What you remember or forget waits for "
    "the user's review."
)
Kind = Literal["fact", "preference", "lesson", "decision", "reference", "thread"]
Limit = Annotated[int, Field(description=f"The most results, up to {serving.MOST_RESULTS}.")]
Replaced = Annotated[int | None, Field(description="The id of a fact that this one corrects.")]
Cited = Annotated[
    list[str] | None, Field(description="Project files that it rests on: PATH or PATH:12-20.")
]
Since = Annotated[str, Field(description="From when: 7d or 2026-01-31. By default, ever.")]


class Tools:
    """Each public method is a tool, and its docstring is what the model reads."""

    def __init__(self, context: Context, agent: str | None) -> None:
        self._home, self._cwd, self._agent = context.home.chosen, context.cwd, agent
        self._one_at_a_time = threading.Lock()

    def recall(self, call: Call, query: str, limit: Limit = 10) -> str:
        """Look up facts that the user approved, by words or a question. Each comes with its id."""
        return self._answer(call, lambda context: serving.recall_text(context, query, limit))

    def remember(
        self,
        call: Call,
        text: str,
        kind: Kind | None = None,
        replaces: Replaced = None,
        cites: Cited = None,
    ) -> str:
        """Propose one short, lasting fact about this project. It waits for the user's review."""

        def propose(context: Context) -> str:
            cited = cites or ()
            return adding.propose(context, text, kind=kind, cites=cited, replaces=replaces).message

        return self._answer(call, propose)

    def forget(self, call: Call, id: int, reason: str = "") -> str:
        """Ask that a wrong or outdated fact be forgotten. It stays until the user agrees."""
        return self._answer(call, lambda c: adding.request_forget(c, id, reason).message)

    def search_sessions(self, call: Call, query: str, limit: Limit = 10) -> str:
        """Search this project's past sessions: what was said, commits and changed files.

        Best session first. The query may have session:ID, file:PATH, on:friday, since:3d,
        until:2026-03-31 and is:unfinished. Filters alone list sessions.
        """
        return self._answer(call, lambda context: serving.search_text(context, query, limit))

    def read_session(
        self,
        call: Call,
        session: str,
        message: int = 0,
        offset: int = 0,
        turn: int = 0,
        whole_output: bool = False,
    ) -> str:
        """Read one page of a session, from a message that search_sessions gave, or from a turn."""
        return self._answer(
            call, lambda c: serving.session_page(c, session, message, offset, turn, whole_output)
        )

    def outline_session(self, call: Call, session: str, offset: int = 0) -> str:
        """Sum a session up: each turn's request, outcome, files and commits, and how it ended."""
        from edgar.usecases.serving_work import outline_page

        return self._answer(call, lambda context: outline_page(context, session, offset))

    def session_changes(self, call: Call, session: str, path: str = "", offset: int = 0) -> str:
        """List the files that a session edited. With `path`, or a part of one, give the diffs."""
        from edgar.usecases.serving_work import changes_page

        return self._answer(call, lambda context: changes_page(context, session, path, offset))

    def project_stats(self, call: Call, since: Since = "") -> str:
        """This project's sessions, tokens and estimated cost, by model, agent and day."""
        return self._answer(call, lambda context: serving.stats_text(context, since))

    def blame(self, call: Call, path: str = "", commit: str = "") -> str:
        """Find the session and request that wrote some code: PATH, PATH:12-20, or a commit."""
        return self._answer(call, lambda context: blame_page(context, path, commit))

    def _answer(self, call: Call, work: Callable[[Context], str]) -> str:
        agent = self._agent or _client_name(call)
        started_in = os.environ.get(AGENTS[agent].project_variable) if agent in AGENTS else None
        try:
            # A context for each call: calls run on any thread, and settings may have changed.
            context = Context(self._home, started_in or self._cwd)
            serving.require_project(context, known_agent=agent in AGENTS)
            session = _session(call, context, agent)
            with self._one_at_a_time, not_a_person(agent, "it came from an MCP call", session):
                return work(context)
        except Exception as error:
            raise ToolError(explain(error)) from None


def build_server(context: Context, agent: str | None = None) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "edgar", instructions=INSTRUCTIONS, version=version("edgar-tui"), log_level="WARNING"
    )
    tools = Tools(context, agent)
    proposing = (tools.remember, tools.forget)
    for tool in (
        tools.recall,
        *proposing,
        tools.search_sessions,
        tools.read_session,
        tools.outline_session,
        tools.session_changes,
        tools.project_stats,
        tools.blame,
    ):
        hints = ToolAnnotations(
            read_only_hint=tool not in proposing,
            destructive_hint=False,
            idempotent_hint=True,
            open_world_hint=False,
        )
        # Without this, an agent may hide the tools behind a search.
        meta = {"anthropic/alwaysLoad": True}
        server.add_tool(tool, annotations=hints, meta=meta, structured_output=False)
    return server


def _client_name(call: Call) -> str:
    """A client names itself, so an unknown one must not pass for `person` or `import`."""
    given = call.session.client_params.client_info.name if call.session.client_params else ""
    words = given.lower().replace("_", "-").split("-")
    return next((agent for agent in programs() if agent == words[0]), "mcp")


def _session(call: Call, context: Context, agent: str) -> str | None:
    meta: dict[str, Any] = dict(call.request_context.meta or {})
    session = meta.get("threadId") or running_session(context, agent, os.getppid())
    if not session and agent in AGENTS and AGENTS[agent].tells_servers_the_session:
        # The variable is set once, so it is right only until the agent starts another session.
        session = os.environ.get(AGENTS[agent].description.shell.session_variable)
    return one_line(str(session), 200) if session else None
