"""Running the model command that a person chose."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from edgar.base.errors import EdgarError, UsageError
from edgar.base.text import one_line
from edgar.memory.learning.presets import PRESETS, codex_switches
from edgar.redact import redact

MAX_REPLY_BYTES = 4 * 2**20


def arguments_of(command: str, cwd: Path) -> list[str]:
    """Split a command as a shell would, and find its program. No shell runs it."""
    line = PRESETS.get(command, command)
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise UsageError(f"Cannot read the command after --with: {error}.") from None
    if not words:
        raise UsageError(f"--with needs a command, or one of {', '.join(PRESETS)}.")
    name = os.path.expanduser(words[0])
    if not (program := shutil.which(cwd / name if os.path.dirname(name) else name)):
        raise EdgarError(f"There is no program `{words[0]}`. Install it, or give its full path.")
    return [os.path.abspath(program), *words[1:]]


def ask(command: str, cwd: Path, request: str, seconds: float) -> str:
    """Pipe the request to the command, and return what it printed."""
    arguments = arguments_of(command, cwd)
    if command not in PRESETS:
        return _run(arguments, cwd, request, seconds)
    # Outside the project, an agent loads none of its instructions or settings.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        empty, program = Path(folder), arguments[0]
        if command == "codex":
            arguments += codex_switches(lambda words: _run([program, *words], empty, "", seconds))
        return _run(arguments, empty, request, seconds)


def _run(arguments: list[str], cwd: Path, request: str, seconds: float) -> str:
    name = os.path.basename(arguments[0])
    with (
        tempfile.TemporaryFile() as reply,
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            arguments,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=reply,
            stderr=complaints,
            start_new_session=True,
        ) as process,
    ):
        try:
            process.communicate(request.encode(errors="replace"), seconds)
        except subprocess.TimeoutExpired:
            raise EdgarError(
                f"`{name}` gave no answer in {seconds:g} seconds. Raise --timeout and try again."
            ) from None
        finally:
            if process.poll() is None:
                _stop(process)
        reply.seek(0)
        said = reply.read(MAX_REPLY_BYTES).decode("utf-8-sig", "replace")
        complaints.seek(max(0, complaints.seek(0, os.SEEK_END) - 2000))
        complaint = complaints.read().decode(errors="replace").strip() or said.strip()
    if process.returncode:
        cause = one_line(redact(complaint.rpartition("\n")[2]), 200) or "no message"
        raise EdgarError(
            f"`{name}` exited with {process.returncode} ({cause}). "
            "Nothing was learned; the same prompts go to the next run."
        )
    return said


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End it together with the helpers that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
