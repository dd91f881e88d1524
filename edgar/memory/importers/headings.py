"""Which headings a rule takes along in its text.

Any heading may reverse or limit what stands under it, in any language. So every one goes along,
unless it is known to say nothing.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

_NEUTRAL_TEXT = """
    a about additional agent agents ai and assistant basic best claude code codex coding context
    convention conventions copilot core critical development facts for gemini general guidance
    guide guideline guidelines important information instructions introduction key main md memory
    misc miscellaneous note notes other our overview practices preferences principles project
    reminders repo repository rule rules standards style summary the this tips
"""
_NEUTRAL_WORDS = frozenset(_NEUTRAL_TEXT.split())


def is_neutral(heading: str, names: Collection[str] = ()) -> bool:
    """Whether it has only words such as "General rules", or those of the given names."""
    named = {word for name in names for word in _words(name)}
    return all(word in _NEUTRAL_WORDS or word in named for word in _words(heading))


def needed_by(text: str, headings: Sequence[str]) -> list[str]:
    """Those headings, outermost first."""
    needed = [heading for heading in headings if not is_neutral(heading)]
    # A lone word, path or command says nothing without even the dullest heading.
    is_fragment = text.isascii() and re.fullmatch(r"`[^`]*`|\S+", text)
    if is_fragment and not needed:
        return list(headings[-1:])
    if needed and text.replace("**", "").casefold().startswith(f"{needed[-1].casefold()}:"):
        return needed[:-1]
    return needed


def _words(heading: str) -> list[str]:
    """A sign such as 🚫 is a word too."""
    return re.findall(r"[^\W_]+|[^\s\w!-/:-@\[-`{-~–—：]", heading.casefold())
