"""Which files of a checkout belong in a snapshot. The person's repository is only read."""

from __future__ import annotations

import os
import stat
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edgar.base.git import run_git

_SUBMODULE_MODE = "160000"


class Listing(NamedTuple):
    #: Tracked, or untracked and not ignored. A tracked file may have been deleted.
    files: set[str]
    #: Submodules, repositories inside this one, and what a sparse checkout leaves out.
    skipped: set[str]


def list_files(checkout: Path) -> Listing:
    options = ("-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
    listing = Listing(set(), set())
    for line in run_git(checkout, "ls-files", *options, offline=True).split("\0")[:-1]:
        tag, rest = line[0], line[2:]
        if tag == "?":
            path, skip = rest.rstrip("/"), rest.endswith("/")
        else:
            path = rest.partition("\t")[2]
            left_out = tag == "S" and not os.path.lexists(checkout / path)
            skip = left_out or rest.startswith(_SUBMODULE_MODE)
        (listing.skipped if skip else listing.files).add(path)
    return listing


def statuses(checkout: Path, paths: set[str]) -> dict[str, os.stat_result]:
    """Of those paths that are files or links now, and that no link leads to."""

    @cache
    def is_plain_folder(folder: str) -> bool:
        if not folder:
            return True
        return is_plain_folder(os.path.dirname(folder)) and not (checkout / folder).is_symlink()

    found = {}
    for path in paths:
        try:
            status = os.lstat(os.path.join(checkout, path))
        except (FileNotFoundError, NotADirectoryError):
            continue
        is_file = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
        if is_file and is_plain_folder(os.path.dirname(path)):
            found[path] = status
    return found
