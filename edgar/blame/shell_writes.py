"""The files that a shell command writes from a here-document, as in `cat > a.py <<EOF`."""

import re
from collections.abc import Iterator

from edgar.transcript.edits import FileDiff, Hunk

_OPENING = r"(?m)^(.{0,500}?)<<-?[ \t]*['\"]?(\w+)['\"]?(.*)\n"
_TARGET = r"""(?:\bcat\b[^|;&>]*>>?|\btee(?:[ \t]+-a)?[ \t])[ \t]*("[^"]+"|'[^']+'|[^\s;&|<>]+)"""


def written_files(command: str) -> Iterator[FileDiff]:
    opening, position = re.compile(_OPENING), 0
    while found := opening.search(command, position):
        end = re.compile(rf"(?m)^[ \t]*{found[2]}\b").search(command, found.end())
        if end is None:
            return
        targets = re.findall(_TARGET, found[1] + found[3])
        if targets:
            text = command[found.end() : end.start()]
            yield FileDiff(targets[-1].strip("'\""), "write", [Hunk("", text)])
        position = end.end()
