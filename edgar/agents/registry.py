"""The agents that edgar knows: those that are built in, and those of plug-ins."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from typing import TypeVar

from edgar.agents.agent import Agent
from edgar.agents.built_in import BUILT_IN, OWN
from edgar.agents.description import Description
from edgar.agents.plugins import Plugins, load_plugins
from edgar.base import log
from edgar.base.errors import UsageError
from edgar.base.text import one_line

__all__ = ["AGENTS", "OWN", "agent_named", "program_named", "programs"]

Answer = TypeVar("Answer")


@cache  # A search asks once for each session.
def _built_in(name: str) -> Agent:
    package = "own" if name == OWN else name.replace("-", "_")
    agent: Agent = import_module(f"edgar.agents.{package}").AGENT
    return agent


class Registry(Mapping[str, Agent]):
    """Loads an adapter when it is first asked for. Going through all of them is slow."""

    @cached_property
    def plugins(self) -> Plugins:
        return load_plugins(taken=BUILT_IN)

    @property
    def descriptions(self) -> list[Description]:
        return [*BUILT_IN.values(), *(agent.description for agent in self.plugins.agents.values())]

    def ask_each(
        self, question: Callable[[Agent], Answer | None], names: Iterable[str] | None = None
    ) -> dict[str, Answer]:
        """The answers by agent, of those that have one. An adapter that fails has none."""
        answers = {}
        for name in self if names is None else names:
            try:
                answer = question(self[name])
            except Exception as error:
                log.fault(f"The {name} adapter failed", error)
                continue
            if answer is not None:
                answers[name] = answer
        return answers

    def __getitem__(self, name: str) -> Agent:
        return _built_in(name) if name in BUILT_IN else self.plugins.agents[name]

    def __contains__(self, name: object) -> bool:
        return name in BUILT_IN or name in self.plugins.agents

    def __iter__(self) -> Iterator[str]:
        return iter([*BUILT_IN, *self.plugins.agents])

    def __len__(self) -> int:
        return len(BUILT_IN) + len(self.plugins.agents)


AGENTS = Registry()


def programs() -> list[str]:
    """The names of the agents that can be started."""
    return [description.name for description in AGENTS.descriptions if description.program]


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise UsageError(f"`{one_line(name, 40)}` is not an agent.", f"Use {', '.join(AGENTS)}.")
    return AGENTS[name]


def program_named(name: str) -> Agent:
    if name not in programs():
        raise UsageError(
            f"`{one_line(name, 40)}` is not an agent that can be started.",
            f"Use {', '.join(programs())}.",
        )
    return AGENTS[name]
