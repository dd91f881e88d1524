"""The processes that started this one."""

import os
import subprocess
import sys
from typing import NamedTuple

from edgar.base import log


class _Process(NamedTuple):
    name: str
    parent: int


def ancestor_names() -> list[str]:
    """The nearest comes first. Windows gives none."""
    names: dict[int, str] = {}
    pid = os.getppid()
    try:
        while pid > 0 and pid not in names and os.name != "nt":
            process = _from_proc(pid) if sys.platform == "linux" else _from_ps(pid)
            names[pid], pid = process.name, process.parent
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        log.fault("Cannot tell which processes started this one", error)
    return list(names.values())


def _from_proc(pid: int) -> _Process:
    with open(f"/proc/{pid}/stat", errors="replace") as file:
        name, _, rest = file.read().partition("(")[2].rpartition(")")
    _state, parent, *_ = rest.split()
    return _Process(name, int(parent))


def _from_ps(pid: int) -> _Process:
    command = ["/bin/ps", "-o", "ppid=", "-o", "comm=", "-p", str(pid)]
    parent, name = subprocess.check_output(command, text=True, timeout=5).split(maxsplit=1)
    return _Process(os.path.basename(name.strip()), int(parent))
