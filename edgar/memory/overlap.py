"""Whether two facts can be for the same file, judged from their path patterns alone."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from edgar.memory.globs import without_braces

#: Patterns with more forms than this between them are taken to overlap, which bounds the work.
_MOST_PAIRS = 2_000


def can_compete(a: Collection[str], b: Collection[str]) -> bool:
    """A fact for some paths is an exception to a project-wide one, and not its rival."""
    if not a or not b:
        return not a and not b
    left, right = ([form for glob in globs for form in without_braces(glob)] for globs in (a, b))
    if len(left) * len(right) > _MOST_PAIRS:
        return True
    return any(_overlap(one, other) for one in left for other in right)


def _overlap(a: str, b: str) -> bool:
    if _is_bare_folder(a) and _is_bare_folder(b):
        # One could lie inside the other, but whoever writes `api/` and `web/` means two places.
        return _names_overlap(a.strip("/"), b.strip("/"))
    left, right = _parts(a), _parts(b)
    # Each state says how many parts of the two patterns one path has used up.
    seen: set[tuple[int, int]] = set()
    waiting = [(0, 0)]
    while waiting:
        i, j = state = waiting.pop()
        if state in seen:
            continue
        seen.add(state)
        if state == (len(left), len(right)):
            return True
        if "**" in left[i : i + 1] + right[j : j + 1]:
            waiting += [(min(i + 1, len(left)), j), (i, min(j + 1, len(right)))]
        elif i < len(left) and j < len(right) and _names_overlap(left[i], right[j]):
            waiting.append((i + 1, j + 1))
    return False


def _parts(glob: str) -> list[str]:
    """A bare name matches at any depth, and a folder with all that is in it."""
    before = [] if "/" in glob.rstrip("/") else ["**"]
    behind = [] if _is_file(glob) else ["**"]
    return [*before, *glob.strip("/").split("/"), *behind]


def _is_file(glob: str) -> bool:
    return bool(re.search(r"[^/]\.[^/.]+$", glob))


def _is_bare_folder(glob: str) -> bool:
    return "/" not in glob.rstrip("/") and not _is_file(glob)


def _names_overlap(a: str, b: str) -> bool:
    left, right = (re.split(r"[*?]|\[.*\]", name) for name in (a, b))
    if len(left) == 1 or len(right) == 1:
        return fnmatchcase(a, b) or fnmatchcase(b, a)
    same_start = left[0].startswith(right[0]) or right[0].startswith(left[0])
    return same_start and (left[-1].endswith(right[-1]) or right[-1].endswith(left[-1]))
