"""Lending the terminal to another program, and reaching the clipboard."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from edgar.base.errors import EdgarError
from edgar.base.files import write_file

Result = TypeVar("Result")

#: Each program, and the variable that shows that it has something to talk to.
_CLIPBOARDS = (
    (("pbcopy",), "HOME"),
    (("wl-copy",), "WAYLAND_DISPLAY"),
    (("xclip", "-selection", "clipboard"), "DISPLAY"),
    (("xsel", "--clipboard", "--input"), "DISPLAY"),
    (("clip.exe",), "PATH"),
    (("tmux", "load-buffer", "-w", "-"), "TMUX"),
)


def suspended(app: App[Any], program: Callable[[], Result]) -> Result:
    failure: BaseException = EdgarError("This terminal cannot be handed to another program.")
    with suppress(SuspendNotSupported), app.suspend():
        # Textual does not restore the screen if this block raises.
        try:
            return program()
        except Exception as error:
            failure = error
        except KeyboardInterrupt:
            failure = EdgarError("Interrupted.")
    raise failure


def show_outside(text: str, suffix: str, *, in_editor: bool) -> None:
    """Open a throw-away copy of printable text in the editor or the pager."""
    import shlex

    from edgar.base.editor import run_editor

    with tempfile.TemporaryDirectory(prefix="edgar-") as folder:
        path = Path(folder, f"block{suffix}")
        write_file(path, text.encode())
        if in_editor:
            run_editor(path)
            return
        program, *options = shlex.split(os.environ.get("PAGER", "")) or ["less"]
        if not (found := shutil.which(program) or shutil.which("more")):
            raise EdgarError("No pager was found. Set PAGER.")
        subprocess.call([found, *options, str(path)], stdout=sys.__stdout__)


def copy_with_a_program(text: str) -> str | None:
    """Many terminals drop the escape sequence for copying. Returns the program that worked."""
    for command, needs in _CLIPBOARDS:
        if os.environ.get(needs) and (program := shutil.which(command[0])):
            data = text.encode("utf-16" if command[0] == "clip.exe" else "utf-8")
            quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with suppress(OSError, subprocess.SubprocessError):
                subprocess.run([program, *command[1:]], input=data, timeout=3, check=True, **quiet)
                return command[0]
    return None
