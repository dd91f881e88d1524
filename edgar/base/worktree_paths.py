"""What the path of a removed worktree says about its repository.

Tools put worktrees in one of three places:

- inside the repository: `shop/.claude/worktrees/fix`, `shop/.worktrees/fix`
- beside it: `shop.worktrees/fix`, `shop-worktrees/fix`
- in a folder of their own, under its name: `~/.codex/worktrees/ab12/shop`,
  `~/.cursor/worktrees/shop/ab12`, `~/conductor/workspaces/shop/tokyo`
"""

import os
import re
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

_WORKTREES_FOLDER = r"(?i)(?:(.*)([._-]))?(?:worktrees?|wt)|\.trees"


class Clues(NamedTuple):
    #: The names in the path after the folder of worktrees.
    below: tuple[str, ...]
    #: Where the repository would be.
    folder: str | None = None
    #: The path leaves no doubt about `folder`, even if nothing else is known of it.
    certain: bool = False
    #: One of these would be the name of the repository's folder.
    names: tuple[str, ...] = ()


def worktree_clues(path: str) -> Clues | None:
    """Return None for a path that does not look like a worktree's."""
    if not re.search("tree|wt|workspaces", path.lower()):  # Most paths end here, cheaply.
        return None
    parts = PurePath(path).parts
    for position in reversed(range(1, len(parts) - 1)):  # Worktrees can be nested.
        name = parts[position]
        above, below = PurePath(*parts[:position]), parts[position + 1 :]
        match = re.fullmatch(_WORKTREES_FOLDER, name)
        if match and match[1] and not name.startswith("."):
            # A name such as `my-worktrees` need not refer to a repository.
            return Clues(below, str(above / match[1]), match[2] == ".", below[:2])
        if match:
            return _inside_or_apart(above, name, below)
        # People call their own folders "workspaces" too, so only a tool's folder counts.
        if name == "workspaces" and len(below) > 1 and is_home(str(above.parent)):
            return Clues(below, names=below[:1])
    return None


def _inside_or_apart(above: PurePath, name: str, below: tuple[str, ...]) -> Clues:
    is_hidden = name.startswith(".")
    if above.name.startswith("."):
        above, is_hidden = above.parent, True
    if is_home(str(above)) or not above.name:
        return Clues(below, names=below[:2])
    return Clues(below, str(above), is_hidden, below[:2])


def is_home(folder: str) -> bool:
    """Whether it is somebody's home folder, on this machine or another."""
    parent = os.path.splitdrive(os.path.dirname(folder))[1]
    if parent.strip(os.sep).lower() in ("home", "users") or folder == "/root":
        return True
    return folder == _real_home(os.path.expanduser("~"))


@cache
def _real_home(home: str) -> str:
    return os.path.realpath(home)
