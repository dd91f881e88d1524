"""The argument of `/save` and `/export`: a file's name among flags."""

from __future__ import annotations

import re
from typing import NamedTuple

from edgar.base.errors import UsageError
from edgar.usecases.sessions.sharing import Share

_FLAG = re.compile(r"(?<!\S)--([a-z-]+)(?:(?<=--turns)[ =]+(\S+))?(?!\S)")
_KNOWN = ("force", "turns", "no-tools", "anonymise", "anonymize", "preview")


class ShareArguments(NamedTuple):
    rest: str
    share: Share
    force: bool
    preview: bool


def read_share_arguments(typed: str) -> ShareArguments:
    flags = dict(_FLAG.findall(typed))
    for flag in flags:
        if flag not in _KNOWN:
            raise UsageError(
                f"`--{flag}` is not a flag here.",
                "There are --turns A-B, --no-tools, --anonymise, --preview and --force.",
            )
    anonymise = "anonymise" in flags or "anonymize" in flags
    share = Share(flags.get("turns"), "no-tools" not in flags, anonymise)
    return ShareArguments(_FLAG.sub("", typed).strip(), share, "force" in flags, "preview" in flags)
