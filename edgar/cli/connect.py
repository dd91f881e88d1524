"""`connect` and `disconnect`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from edgar.agents.registry import AGENTS
from edgar.base.context import Context
from edgar.base.errors import EdgarError, explain
from edgar.cli.common import confirm, json_option, styled, with_context, yes_option
from edgar.cli.output import print_json, warn
from edgar.cli.wording import WORDING

if TYPE_CHECKING:
    from edgar.usecases.connecting import Change

agent_argument = click.argument(
    "agent", metavar="[AGENT]", required=False, type=click.Choice(list(AGENTS))
)
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@agent_argument
@yes_option
@click.option("--keep-auto-memory", is_flag=True, help="Leave the agent's own memory as it is.")
@click.option(
    "--checkpoints/--no-checkpoints",
    default=None,
    help="Store the project's files at each turn's end, for `fork --worktree`.",
)
@json_option
@with_context
def connect(
    context: Context,
    agent: str | None,
    yes: bool,
    keep_auto_memory: bool,
    checkpoints: bool | None,
    as_json: bool,
) -> None:
    """Give an agent, or all that are found, edgar's memory.

    Shows each change and asks first, then offers
    to turn off the agent's own unreviewed memory. --yes agrees to both.
    """
    from edgar.usecases import connecting

    dialogue = _Dialogue(context, yes, as_json)

    def one(name: str) -> None:
        title = AGENTS[name].title
        if checkpoints and not connecting.can_take_checkpoints(name):
            dialogue.say(f"{title} gets no hook at a turn's end, so it takes no checkpoints.")
        act = partial(connecting.connect, checkpoints=checkpoints)
        agreed = dialogue.offer(act, name, f"Connect {title}?", f"Connected {title}.")
        if agreed is None:
            dialogue.say(f"{title} is already connected.")
        if agreed is False or keep_auto_memory:
            return
        question = f"{title} also writes memories that nobody reviews. Turn that off?"
        done = f"Turned off {title}'s own memory. `edgar disconnect {name}` turns it on again."
        dialogue.offer(connecting.turn_off_own_memory, name, question, done, optional=True)

    dialogue.for_each([agent] if agent else connecting.present_agents(), one)


@click.command()
@agent_argument
@yes_option
@json_option
@with_context
def disconnect(context: Context, agent: str | None, yes: bool, as_json: bool) -> None:
    """Take back what `connect` changed. Memory and checkpoints are kept."""
    from edgar.usecases import connecting

    dialogue = _Dialogue(context, yes, as_json)

    def one(name: str) -> None:
        title = AGENTS[name].title
        words = f"Disconnect {title}?", f"Disconnected {title}."
        if dialogue.offer(connecting.disconnect, name, *words) is None:
            dialogue.say(f"{title} has nothing of edgar's to take back.")
            dialogue.say_steps(connecting.disconnect(context, name))

    names = [agent] if agent else connecting.connected_agents(context)
    if not names:
        dialogue.say("No agent is connected.")
    dialogue.for_each(names, one)


class _Dialogue:
    """Shows a change, asks, and makes it. With --json, all of that goes to standard error."""

    def __init__(self, context: Context, yes: bool, as_json: bool) -> None:
        self.context, self.yes, self.as_json = context, yes, as_json
        self.made: list[Change] = []

    def say(self, text: str, colour: str | None = None) -> None:
        click.echo(styled(text, fg=colour) if colour else styled(text), err=self.as_json)

    def say_steps(self, change: Change) -> None:
        for line in (*(f"Backup: {path}" for path in change.backups), *change.steps):
            self.say(f"  {line}")

    def offer(
        self,
        act: Callable[..., Change],
        agent: str,
        question: str,
        done: str,
        *,
        optional: bool = False,
    ) -> bool | None:
        """Whether the change was made, or None if there is none to make."""
        diff = act(self.context, agent, dry_run=True).diff
        if not diff:
            return None
        for line in diff.splitlines():
            self.say(line, _COLOURS.get(line[:1]))
        try:
            agreed = confirm(question, self.yes)
        except EdgarError:
            if not optional:
                raise
            agreed = False
        if agreed:
            self.made.append(act(self.context, agent))
            self.say(done)
            self.say_steps(self.made[-1])
        else:
            self.say("Left as it is.")
        return agreed

    def for_each(self, agents: list[str], one: Callable[[str], None]) -> None:
        """One agent's broken file does not hold up the others."""
        failed = False
        for agent in agents:
            try:
                one(agent)
            except (EdgarError, OSError) as error:
                warn(explain(error, WORDING))
                failed = True
        if self.as_json:
            print_json([change.as_json() for change in self.made])
        click.get_current_context().exit(int(failed))
