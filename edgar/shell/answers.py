"""Reading an answer that must be deliberate: not typed ahead, held or pasted."""

from __future__ import annotations

import time
from collections.abc import Callable

from prompt_toolkit.application.current import get_app_session
from prompt_toolkit.input import Input
from prompt_toolkit.input.typeahead import get_typeahead
from prompt_toolkit.keys import Keys

from edgar.usecases.dialogues.keystrokes import PASTE_GAP, RELEASE_GAP, REPEAT_GAP


def deliberate_answer(ask: Callable[[], str | None], on_refusal: Callable[[], None]) -> str | None:
    """Ask until a line comes by itself, after its question. None means that the person left."""
    keyboard = get_app_session().input
    try:
        while True:
            _discard_keys(keyboard, 0)
            answer = ask()
            if answer is None:
                return None
            # Of a whole answer, only Enter alone can be held. Its next repeat shows that.
            if not _discard_keys(keyboard, PASTE_GAP if answer else REPEAT_GAP):
                return answer
            while _discard_keys(keyboard, RELEASE_GAP):
                pass
            on_refusal()
    except KeyboardInterrupt:
        return None


def _discard_keys(keyboard: Input, after_seconds: float) -> bool:
    """Wait, then throw away the keys that have come. Returns whether there were any."""
    with keyboard.raw_mode():
        time.sleep(after_seconds)
        presses = get_typeahead(keyboard)
        while more := keyboard.read_keys():
            presses += more
        presses += keyboard.flush_keys()
    keys = [press.key for press in presses if press.key != Keys.CPRResponse]
    if Keys.ControlC in keys:
        raise KeyboardInterrupt
    # A program that drives a terminal may end its line with both a return and a line feed.
    return keys not in ([], [Keys.ControlJ])
