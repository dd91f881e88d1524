"""One adapter for each agent. Finding files is cheap; the rest of an adapter loads on demand."""

from __future__ import annotations

from edgar.agents.agent import Agent
from edgar.agents.claude import Claude
from edgar.agents.codex import Codex
from edgar.agents.gemini import Gemini
from edgar.agents.opencode import OpenCode
from edgar.agents.own import Edgar
from edgar.agents.pi import Pi

AGENTS: dict[str, Agent] = {
    agent.name: agent for agent in (Claude(), Codex(), Pi(), Gemini(), OpenCode(), Edgar())
}
