"""`mcp` and `hook`, which agents run."""

from __future__ import annotations

import gc
import os

import click

from edgar.agents.hooks import HOOKS
from edgar.agents.registry import AGENTS
from edgar.base.context import Context
from edgar.base.errors import UsageError
from edgar.cli.common import with_context
from edgar.serve.hook import run

_AGENT_HELP = "The agent that runs it, if it does not say."


@click.command()
@click.option("--agent", metavar="AGENT", type=click.Choice(list(AGENTS)), help=_AGENT_HELP)
@with_context
def mcp(context: Context, agent: str | None) -> None:
    """Serve this project's memory and sessions to an agent.

    An MCP server on standard input and output. `edgar connect` sets it up.
    """
    gc.disable()  # The agent is waiting, and loading the SDK makes no garbage to speak of.
    from edgar.serve.mcp_server import build_server

    server = build_server(context, agent)
    gc.freeze()
    gc.enable()
    server.run()


@click.command()
@click.option("--agent", metavar="AGENT", type=click.Choice(list(HOOKS)), help=_AGENT_HELP)
@with_context
def hook(context: Context, agent: str | None) -> None:
    """Give an agent its brief and facts, catch /remember, take checkpoints.

    Reads one hook event as JSON on standard input. `edgar connect` sets it up.
    """
    if os.isatty(0):
        raise UsageError("Agents run this command.", "`edgar memory brief` shows what they get.")
    run(str(context.home.chosen or ""), agent)
