"""The agents that edgar knows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module

from edgar.agents.agent import Agent
from edgar.base.errors import UsageError
from edgar.base.text import one_line

#: The agent of edgar's own transcripts, and of edgar-harness's.
OWN = "edgar"

_PACKAGES = {
    "claude": "claude",
    "codex": "codex",
    "pi": "pi",
    "gemini": "gemini",
    "opencode": "opencode",
    OWN: "own",
}


class Registry(Mapping[str, Agent]):
    """Loads a description when it is first asked for, so that a hook pays only for its agent's."""

    def __init__(self) -> None:
        self.agents: dict[str, Agent | None] = dict.fromkeys(_PACKAGES)

    def __getitem__(self, name: str) -> Agent:
        agent = self.agents[name]
        if agent is None:
            agent = self.agents[name] = import_module(f"edgar.agents.{_PACKAGES[name]}").AGENT
        return agent

    def __iter__(self) -> Iterator[str]:
        return iter(self.agents)

    def __len__(self) -> int:
        return len(self.agents)


AGENTS = Registry()


def programs() -> list[str]:
    """The names of the agents that can be started and connected."""
    return [name for name, agent in AGENTS.items() if agent.program]


def program_named(name: str) -> Agent:
    if name not in programs():
        raise UsageError(
            f"`{one_line(name, 40)}` is not an agent.", f"Use {', '.join(programs())}."
        )
    return AGENTS[name]
