"""Which of the headings above a statement it needs, to mean the same without them."""

from __future__ import annotations

import re
from collections.abc import Sequence

_NEGATIVE = r"(?i)\b(?:never|not|no|avoid)\b|n['’]ts?\b|不要"
#: All that stands under one of these is what not to do, however deep.
_WARNING = (
    r"(?i)^\W*(?:never|do not|don['’]?ts?|avoid|bad|wrong|incorrect)\b|\b(?:to avoid|not to"
    r"|must not|not allowed|forbidden|banned|prohibited|deprecated|obsolete|rejected|mistakes"
    r"|anti-?patterns?|non-goals|out of scope)\b|禁止|❌"
)
_FORBIDS_BY_ITSELF = r"(?i)[*_ ]*(?:never|do not|don['’]?t|no|avoid|不要|禁止|❌)(?![a-z-])"
#: A heading that limits its statements to one part, platform or language.
_PART = (
    r"(?i)`[^`]+`|[\w.-]+/[\w./*-]*|(?:the )?(?:(?:front|back)[ -]?end|server|client|mobile|web|cli"
    r"|api|ios|android|windows|macos|linux|staging|production|python|(?:type|java)script|go|rust"
    r"|java|kotlin|swift|ruby|php|sql|css)(?: \(.*\)| \w+)?|[\w-]+ (?:service|package|module|app)"
)
_LACKS_SUBJECT = (
    r"(?:It|Its|They|Uses|Runs|Has|Is|Needs|Requires|Contains|Handles|Provides|Lives|Listens"
    r"|Depends|Supports|Written|Built|Located|Hosted|Deployed|Owned|Managed|Defined|Stored)\b"
)


def needed_by(text: str, headings: Sequence[str], below_title: Sequence[str]) -> list[str]:
    """Return those headings, outermost first."""
    needed = {h for h in below_title if re.fullmatch(_PART, h) and not _mentions(text, h)}
    if not re.match(_FORBIDS_BY_ITSELF, text):
        needed.update(_forbidding(headings))
    is_fragment = text.isascii() and re.fullmatch(r"`[^`]*`|\S+", text)
    if is_fragment or re.match(_LACKS_SUBJECT, text):
        needed.update(headings[-1:])
    return [heading for heading in headings if heading in needed]


def _forbidding(headings: Sequence[str]) -> list[str]:
    """Without its heading "Never", the item "Push to main" would come out as advice."""
    warnings = [heading for heading in headings if re.search(_WARNING, heading)]
    return warnings + [heading for heading in headings[-1:] if re.search(_NEGATIVE, heading)]


def _mentions(text: str, heading: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(heading.strip('`'))}(?!\w)", text))
