"""Whatever is pressed, the cursor stays on a block that is in view."""

import random

import pytest

from edgar.render.themes import load_themes
from edgar.search.hits import Highlighter
from edgar.tui.actions import MOVES
from edgar.tui.painter import Painter
from edgar.tui.reading.changes import Changes
from edgar.tui.reading.items import ForkKeys, Items
from edgar.tui.reading.overview import Overview
from edgar.tui.reading.pager import Pager
from edgar.usecases.sessions.browsing import history_of, list_sessions
from edgar.usecases.sessions.outlining import work_in
from tests.transcripts import Transcript, install_samples

PATTERNS = ["mock", "5000", "cart", "nowhere"]
STEPS = 100


@pytest.mark.parametrize("client", ["claude", "codex", "pi", "edgar-harness", "gemini"])
def test_random_steps_keep_the_cursor_in_view(context, client):
    install_samples(client)
    Transcript().prompt("\n" * 3 + "tall\n" * 90).reply("```\n```").reply("#").tool({}, "")
    choose, painter = random.Random(client), Painter(load_themes(context).chosen)
    sessions = list_sessions(context, everything=True)
    opened = []
    for session in sessions:
        history = history_of(context, session)
        work, keys = work_in(context, session, history), ForkKeys("b", "B")
        others = [
            Items(context, session, history, keys, hide_tools=True),
            Overview(work, [], {}, ""),
            Changes(work, by_turn=choose.random() < 0.5),
        ]
        opened += [Items(context, session, history, keys), choose.choice(others)]
    steps = [
        *(lambda pager, how=how: pager.move(how) for how in MOVES * 2),
        *[lambda pager: pager.fold()] * 4,
        *[lambda pager: pager.next_match(choose.choice([1, -1]))] * 2,
        lambda pager: pager.fold_all(),
        lambda pager: pager.match_from_the_other_end(choose.choice([1, -1])),
        lambda pager: pager.step_turn(choose.choice([1, -1])),
        lambda pager: pager.go_to_turn(choose.randrange(9)),
        lambda pager: pager.go_to_match(choose.randrange(60)),
        lambda pager: pager.go_to_share(choose.random()),
        lambda pager: pager.scroll(choose.choice([3, -3])),
        lambda pager: pager.click(choose.randrange(30)),
        lambda pager: pager.fit(painter, choose.randrange(10, 150), choose.randrange(5, 50)),
        lambda pager: (pager.follow(choose.choice(opened)), pager.move("first")),
    ]
    for items in opened:
        pager = Pager(items, painter, Highlighter([choose.choice(PATTERNS)]), 76, 18)
        for _ in range(STEPS):
            (step := choose.choice(steps))(pager)
            assert any(at_cursor for _, at_cursor in pager.frame().lines), step.__code__
