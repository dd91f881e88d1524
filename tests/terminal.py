"""edgar on a real pseudo-terminal, with the screen as a person would see it."""

import os
import sys
import time
from contextlib import suppress

import pexpect
import pyte


class Terminal:
    def __init__(self, *arguments, argv=(sys.executable, "-m", "edgar"), size=(80, 24), **env):
        self.screen = pyte.Screen(*size)
        self.raw = ""
        self._stream = pyte.Stream(self.screen)
        self.child = pexpect.spawn(
            str(argv[0]),
            [*argv[1:], *arguments],
            env={**os.environ, "PROMPT_TOOLKIT_NO_CPR": "1", **env},
            encoding="utf-8",
            dimensions=size[::-1],
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def type(self, keys):
        self.child.send(keys)
        return self

    def shows(self, text):
        deadline = time.monotonic() + 60
        while text not in (shown := "\n".join(self.screen.display)):
            assert time.monotonic() < deadline, shown
            with suppress(pexpect.TIMEOUT):
                self.raw += (data := self.child.read_nonblocking(65536, 0.1))
                self._stream.feed(data)
        return self

    def exit_code(self):
        self.raw += self.child.read()
        self.child.close()
        assert "Traceback" not in self.raw
        return self.child.exitstatus
