"""Code as fingerprints, which survive reformatting and hold none of the text.

A line's print has a character for each word and operator. White space, quotes, brackets, commas
and semicolons have none, because formatters change those. So the prints of a wrapped line, joined,
are the print of that line.
"""

import re
import zlib
from functools import lru_cache

_TOKENS = re.compile(r"\w+|[-+*/%=<>!&|^~?@$]+")
_LONG_WORD = 8
# The characters from U+0100 to U+80FF are neither controls nor surrogates.
_FIRST_CHARACTER = 0x100
_BITS = 15
_MASK = (1 << _BITS) - 1


def print_of(line: str) -> str:
    return "".join(map(_print_of_token, _TOKENS.findall(line)))


def prints_of(text: str) -> list[str]:
    """Those of the lines that have one."""
    return [found for found in map(print_of, text.split("\n")) if found]


@lru_cache(1 << 16)
def _print_of_token(token: str) -> str:
    """A long word says more, so it counts twice."""
    checksum = zlib.crc32(token.encode("utf-8", "replace"))
    first = chr(_FIRST_CHARACTER + (checksum & _MASK))
    if len(token) < _LONG_WORD:
        return first
    return first + chr(_FIRST_CHARACTER + (checksum >> _BITS & _MASK))
