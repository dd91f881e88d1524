"""Gemini CLI's instruction file."""

from edgar.agents.own_memory import OwnMemory


def own_memory() -> OwnMemory:
    return OwnMemory(project_instructions=["GEMINI.md"])
