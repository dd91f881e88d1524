"""Where a folder that another system recorded is on this one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from edgar.base.paths import is_local, plain_path

#: A home folder on Linux, macOS or Windows, and the path inside it.
_IN_A_HOME = r"(?s)(/root|(?:/home|(?:[A-Z]:)?/[Uu]sers)/[^/]+)(?:/(.*))?"
_ON_A_DRIVE = r"(?s)([A-Z]):/(.*)"
_IN_WSL = r"(?si)//wsl(?:\$|\.localhost)/[^/]+(/.*)"
#: A Windows home as WSL mounts it, beside the other drives: `/mnt/c/Users/me`.
_MOUNTED_HOME = r"(?s)(.*)/[a-z]/Users/[^/]+"


def configured_folder(written: str, home: str) -> str:
    """A relative path starts in the home folder, so it means the same wherever edgar runs."""
    return os.path.normpath(os.path.join(home, os.path.expanduser(os.path.expandvars(written))))


class OtherHomes:
    def __init__(self, homes: Sequence[str]) -> None:
        """`homes` are as the config names them."""
        self._own = os.path.expanduser("~")
        self._homes = [configured_folder(home, self._own) for home in homes]
        self._found: dict[str, str] = {}

    def local_folder(self, recorded: str) -> str:
        """The recorded folder, unless that is not here and one of the homes leads to it."""
        if not self._homes:
            return recorded
        if recorded not in self._found:
            is_here = is_local(recorded) and os.path.isdir(recorded)
            found = () if is_here else filter(os.path.isdir, self._candidates(recorded))
            self._found[recorded] = next(map(os.path.normpath, found), recorded)
        return self._found[recorded]

    def _candidates(self, recorded: str) -> Iterator[str]:
        path = plain_path(recorded).replace("\\", "/")
        if in_wsl := re.fullmatch(_IN_WSL, path):
            yield in_wsl[1]
        if on_drive := re.fullmatch(_ON_A_DRIVE, path):
            mounts = (re.fullmatch(_MOUNTED_HOME, home) for home in self._homes)
            yield from (f"{m[1]}/{on_drive[1].lower()}/{on_drive[2]}" for m in mounts if m)
        in_home = re.fullmatch(_IN_A_HOME, path)
        # A project that is gone from this home does not go on in a backup of it.
        if in_home and os.path.normpath(in_home[1]) != os.path.normpath(self._own):
            name = in_home[1].rpartition("/")[2]
            namesakes_first = sorted(self._homes, key=lambda home: os.path.basename(home) != name)
            yield from (f"{home}/{in_home[2] or ''}" for home in namesakes_first)
