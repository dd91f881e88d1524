"""The patterns that limit a fact to some paths. A hook matches them, so this imports little."""

import re
from collections.abc import Iterable

MOST_GLOBS = 50
LONGEST_GLOB = 300


def matches_any(globs: Iterable[str], path: str) -> bool:
    """`path` is relative to the checkout, with forward slashes."""
    names = path.split("/")
    return any(_matches(form, names) for glob in globs for form in without_braces(glob))


def _matches(glob: str, names: list[str]) -> bool:
    """As in `.gitignore`: a bare name matches at any depth, and a folder with all that is in it."""
    parts = glob.strip("/").split("/")
    if "/" not in glob.rstrip("/"):
        parts.insert(0, "**")
    # How many names the parts so far can have used up.
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            left = (n for n in reached if n < len(names))
            reached = {n + 1 for n in left if _is_named(names[n], part)}
        if not reached:
            return False
    return True


def _is_named(name: str, part: str) -> bool:
    """Most parts are a name or `*.ending`. Compiling those would take a hook too long."""
    if name == part:  # Web frameworks have folders such as `[id]`.
        return True
    ending = part.removeprefix("*")
    if not set(ending) & set("*?["):
        return part != ending and name.endswith(ending)
    from fnmatch import fnmatchcase

    return fnmatchcase(name, part)


def without_braces(glob: str) -> list[str]:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`."""
    if "{" not in glob:
        return [glob]
    forms = [""]
    for number, piece in enumerate(re.split(r"\{([^{}]*,[^{}]*)\}", glob)):
        endings = piece.split(",") if number % 2 else [piece]
        forms = [form + ending for form in forms for ending in endings][:1000]
    return forms
