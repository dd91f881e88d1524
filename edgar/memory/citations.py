"""Recording what a fact cites, and finding it again. Nothing outside the project is read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from edgar.base.context import Context
from edgar.base.errors import EdgarError, UsageError
from edgar.base.files import file_inside
from edgar.base.text import wide_encoding
from edgar.memory.boundary import clean
from edgar.memory.model import MAX_CHARACTERS, Citation

MAX_CITATIONS = 20
MAX_CITED_FILE_BYTES = 16 * 2**20

_PLACE = r"(?s)(.+?)(?:(?::|#L)(\d{1,9})(?:[-:,]L?(\d{1,9}))?)?"
_WORD = r"[\w./@+-]+(?::\d+(?:-\d+)?)?"


def record(context: Context, text: str, cites: Iterable[str], *, named_too: bool) -> list[Citation]:
    """Cite each `PATH[:LINES]`, and the paths of the project that the text names."""
    checkout = context.project.checkout
    places = list(dict.fromkeys(cites))
    if len(places) > MAX_CITATIONS:
        raise EdgarError(f"A fact can cite {MAX_CITATIONS} places at most. Cite fewer.")
    found = [_cited(checkout, context.cwd, place) for place in places]
    if named_too:
        for citation in _named(checkout, text):
            if len(found) < MAX_CITATIONS and all(c.path != citation.path for c in found):
                found.append(citation)
    if not found:
        return []
    from edgar.memory.git import head_commit

    commit = head_commit(checkout)
    return [citation._replace(commit=commit) for citation in found]


def cite_lines(path: str, lines: list[str], first: int | None, last: int | None) -> Citation:
    cited = lines if first is None else lines[first - 1 : last]
    content = clean("\n".join(cited)[: MAX_CHARACTERS * 4])[:MAX_CHARACTERS]
    citation = Citation(path, first, last, None, content, _fingerprint(cited), len(cited), 0)
    return citation._replace(copies=len(find(citation, lines)))


def find(citation: Citation, lines: list[str]) -> list[int]:
    """The line numbers at which the cited lines now start, in time linear in the file."""
    length, wanted = citation.length, citation.fingerprint
    if not length:
        return [] if lines else [1]
    sums = _running_sums(lines)
    rough = wanted.partition(":")[0]
    starts = [n for n in range(len(lines) - length + 1) if str(sums[n + length] - sums[n]) == rough]
    # Long runs of equal lines match everywhere; confirming the first of them is enough.
    return [n + 1 for n in starts[:100] if _fingerprint(lines[n : n + length]) == wanted]


def read_lines(checkout: Path, path: str) -> list[str] | None:
    """A project file's lines without their line ends, or None if it is not there."""
    file = file_inside(checkout, path)
    if file is None:
        return None
    with file.open("rb") as stream:
        data = stream.read(MAX_CITED_FILE_BYTES + 1)
    if len(data) > MAX_CITED_FILE_BYTES:
        raise EdgarError(f"{path} is over {MAX_CITED_FILE_BYTES >> 20} MiB. Cite a smaller file.")
    text = data.decode(wide_encoding(data[:4]) or "utf-8-sig", "backslashreplace")
    return [line.rstrip() for line in text.removesuffix("\n").split("\n")] if text else []


def inside(checkout: Path, path: str | Path) -> str | None:
    """The path as the checkout names it, if it exists there and no link leads elsewhere."""
    try:
        real = Path(os.path.realpath(checkout / path))
        if real != checkout and real.is_relative_to(checkout) and real.exists():
            name = real.relative_to(checkout).as_posix()
            return name if name.isprintable() else None
    except (OSError, ValueError):
        pass
    return None


def _cited(checkout: Path, folder: Path, place: str) -> Citation:
    parts = re.fullmatch(_PLACE, place)
    path = parts and (inside(checkout, folder / parts[1]) or inside(checkout, parts[1]))
    if not parts or not path:
        raise EdgarError(
            f"Cannot cite {place}: there is no such file inside {checkout}. "
            "Give PATH, PATH:12 or PATH:12-20."
        )
    lines = read_lines(checkout, path)
    if not parts[2]:
        return _presence(path) if lines is None else cite_lines(path, lines, None, None)
    first, last = int(parts[2]), int(parts[3] or parts[2])
    if not 1 <= first <= last:
        raise UsageError(f"Cannot cite {place}: lines count from 1, the lower one first.")
    if lines is None or last > len(lines):
        raise EdgarError(
            f"Cannot cite {place}: it has {len(lines or ())} lines. Check the numbers."
        )
    return cite_lines(path, lines, first, last)


def _named(checkout: Path, text: str) -> Iterable[Citation]:
    for word in dict.fromkeys(re.findall(_WORD, text[:MAX_CHARACTERS])):
        name, _, numbers = word.rstrip(".").partition(":")
        # A bare word such as "tests" is prose, unless it is a file such as Makefile.
        looks_like_path = "/" in name or "." in name or file_inside(checkout, name)
        if not looks_like_path or not (path := inside(checkout, name)):
            continue
        try:
            yield _cited(checkout, checkout, word) if numbers else _presence(path)
        except (EdgarError, OSError):
            yield _presence(path)


def _presence(path: str) -> Citation:
    return Citation(path, None, None, None, "", "", 0, 0)


def _fingerprint(lines: list[str]) -> str:
    from hashlib import blake2b

    exact = blake2b("\n".join(lines).encode(), digest_size=16).hexdigest()
    return f"{_running_sums(lines)[-1]}:{exact}"


def _running_sums(lines: list[str]) -> list[int]:
    from itertools import accumulate
    from zlib import crc32

    return list(accumulate((crc32(line.encode()) for line in lines), initial=0))
