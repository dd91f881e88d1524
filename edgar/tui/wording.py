"""Remedies in the words of the browser."""

from edgar.base.errors import Remedy, Wording
from edgar.tui.keymap import Keymap
from edgar.usecases.slash_wording import SLASH_WORDING


def wording_for(keymap: Keymap) -> Wording:
    key = keymap.key
    return {
        **SLASH_WORDING,
        Remedy.CHOOSE_LISTED_SESSION: f"Choose one in Sessions ({key('sessions')}).",
        Remedy.CHOOSE_AGENT: f"Choose another agent, with {key('resume_in')}.",
    }
