"""The public API for a plug-in that adds an agent. The built-in adapters are made of the same.

docs/extend.md says which members of these classes are public.
"""

from edgar.agents.agent import Agent
from edgar.agents.description import Description, ShellMarks
from edgar.agents.storage import JsonDocument, SqliteRows, read_only
from edgar.base.when import read_time
from edgar.transcript.model import Block, Message, prompt, summary, tool_call, tool_result
from edgar.transcript.reader import Reader, required
from edgar.transcript.source import Revision, Source
from edgar.transcript.usage import Usage

__all__ = [
    "Agent",
    "Block",
    "Description",
    "JsonDocument",
    "Message",
    "Reader",
    "Revision",
    "ShellMarks",
    "Source",
    "SqliteRows",
    "Usage",
    "prompt",
    "read_only",
    "read_time",
    "required",
    "summary",
    "tool_call",
    "tool_result",
]
