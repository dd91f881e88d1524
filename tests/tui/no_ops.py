"""Turn each handler of the browser into a no-op in turn, and check that one of its tests fails.

Run it from the repository's root: `python -m tests.tui.no_ops`. It takes a few minutes.
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

from edgar.tui.actions import MOVES, VIEWS
from edgar.tui.app import Browser
from edgar.tui.global_actions import GlobalActions
from edgar.tui.views.card_view import CardView
from edgar.tui.views.memory_view import MemoryView
from edgar.tui.views.resume_actions import ResumeActions
from edgar.tui.views.review_view import ReviewView
from edgar.tui.views.session_actions import SessionActions
from edgar.tui.views.sessions_view import SessionsView
from edgar.tui.views.transcript_actions import TranscriptActions
from edgar.tui.views.worktree_actions import WorktreeActions
from tests.tui.driver import Driver

OWNERS = (
    *(GlobalActions, SessionsView, SessionActions, ResumeActions, TranscriptActions),
    *(CardView, MemoryView, ReviewView, WorktreeActions),
)


class Handler(NamedTuple):
    owner: type
    action_id: str

    def __str__(self):
        return f"{self.owner.__name__}.{self.action_id}"

    def disable(self, monkeypatch):
        perform = Browser.perform

        async def do_nothing(_):
            pass

        async def perform_others(app, action_id):
            if action_id != self.action_id:
                await perform(app, action_id)

        if self.owner is Browser:
            monkeypatch.setattr(Browser, "perform", perform_others)
        else:
            monkeypatch.setattr(self.owner, f"do_{self.action_id}", do_nothing)


HANDLERS = [
    # The browser itself handles the moves and the changes of view.
    *(Handler(Browser, action_id) for action_id in (*MOVES, *VIEWS)),
    *(Handler(owner, name[3:]) for owner in OWNERS for name in vars(owner) if name[:3] == "do_"),
]


class NoOps:
    """A pytest plug-in. It runs each test as it is, then once without each handler it covers."""

    def __init__(self):
        self.failures = defaultdict(list)

    @pytest.fixture(autouse=True)
    def disabled_handler(self, request, monkeypatch):
        if request.param:
            monkeypatch.setattr(Driver, "patience_seconds", 2)
            request.param.disable(monkeypatch)

    def pytest_generate_tests(self, metafunc):
        covered = {id for mark in metafunc.definition.iter_markers("covers") for id in mark.args}
        handlers = [handler for handler in HANDLERS if handler.action_id in covered]
        metafunc.parametrize("disabled_handler", [None, *handlers], indirect=True, ids=str)

    def pytest_runtest_makereport(self, item, call):
        if call.when == "call" and call.excinfo:
            self.failures[item.callspec.params["disabled_handler"]].append(item.name)


def main():
    plugin = NoOps()
    pytest.main([str(Path(__file__).parent), "-m", "covers", "-q", "--tb=no", "-rN"], [plugin])
    if plugin.failures[None]:
        sys.exit(f"These fail with every handler in place: {plugin.failures[None]}")
    unnoticed = [str(handler) for handler in HANDLERS if not plugin.failures[handler]]
    print(f"{len(HANDLERS) - len(unnoticed)} of {len(HANDLERS)} no-ops made a test fail.")
    if unnoticed:
        sys.exit(f"No test noticed: {', '.join(unnoticed)}")


if __name__ == "__main__":
    main()
