"""Choosing a highlighter."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

#: Longer code is shown plain: highlighting it takes seconds.
MOST_HIGHLIGHTED = 30_000
_LONGEST_HIGHLIGHTED_LINE = 2_000


def lexer_for(language: str, code: str) -> Lexer | None:
    if len(code) > MOST_HIGHLIGHTED or max(map(len, code.split("\n"))) > _LONGEST_HIGHLIGHTED_LINE:
        return None
    return _lexer(language.lower()[:30]) if language else None


@lru_cache(64)
def _lexer(language: str) -> Lexer | None:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@lru_cache(64)
def language_of(path: str) -> str:
    """The language that a file's name shows, or ""."""
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(path)
    return lexer.aliases[0] if lexer and lexer.aliases else ""
