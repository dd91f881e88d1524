"""Knowing an imported fact's lines in its file again, without storing their text."""

import zlib
from collections.abc import Iterable


def anchor_of(lines: Iterable[str]) -> str:
    """A checksum for each line that is not blank. Spacing does not count."""
    return " ".join(filter(None, map(line_checksum, lines)))


def line_checksum(line: str) -> str:
    """Empty for a blank line."""
    words = " ".join(line.split())
    return f"{zlib.crc32(words.encode(errors='replace')):08x}" if words else ""


def file_of(source: str) -> str:
    """The path in a fact's `source`, which is `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`."""
    path, _, lines = source.rpartition(":")
    return path if path and lines.replace("-", "").isdecimal() else source
