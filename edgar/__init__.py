"""A terminal browser for coding agents' sessions and memory.

The names in `__all__` are the public API. They load on first use, so that commands start quickly.
"""

TYPE_CHECKING = False  # Importing `typing` would double the time that a hook takes.
if TYPE_CHECKING:
    from edgar.api import (
        Block,
        Fact,
        Message,
        Session,
        add_fact,
        open_session,
        propose_fact,
        recall_facts,
        start_session,
    )
    from edgar.base.errors import EdgarError

__all__ = [
    "Block",
    "EdgarError",
    "Fact",
    "Message",
    "Session",
    "add_fact",
    "open_session",
    "propose_fact",
    "recall_facts",
    "start_session",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'edgar' has no attribute {name!r}")
    from edgar import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
