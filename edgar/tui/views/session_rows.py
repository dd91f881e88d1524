"""How a session, or a hit in one, looks in the list."""

from __future__ import annotations

from typing import NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from edgar.base.text import count, one_line
from edgar.base.when import ago
from edgar.render.rows import branch_lines, padded
from edgar.search.hits import Highlighter, Hit
from edgar.search.sessions import Session
from edgar.tui.look import Look, Run
from edgar.usecases.sessions.browsing import labels

_LEAD_IN = 18


class Row(NamedTuple):
    session: Session
    #: Its way down the tree of forks.
    way: list[bool]
    hit: Hit | None = None

    @property
    def key(self) -> tuple[str, int]:
        return self.session.id, self.hit.message if self.hit else -1


class Listing(NamedTuple):
    rows: list[Row]
    highlighter: Highlighter
    #: Days left, by session id.
    expiring: dict[str, int]
    all_projects: bool


def paint(
    look: Look, listing: Listing, row: Row, width: int, selected: bool, tall: bool
) -> list[Strip]:
    session, hit = row.session, row.hit
    branch = branch_lines(row.way)
    title: list[Run] = [
        ("✓ " if selected else "", "key"),
        (branch, "muted"),
        (session.title or "(no title)", "muted" if session.archived else ""),
    ]
    marks: Run = (", ".join(labels(session, listing.expiring)), "accent")
    about = [session.agent, *([session.project_name[:18]] if listing.all_projects else [])]
    age = f" {ago(session.updated):>3}"
    if hit:
        place = f" {' · '.join(about)} · turn {hit.turn} ·" if width > 60 else f" {session.agent}"
        return [
            look.line(width, title, [(place + age, "muted")]),
            _snippet(look, listing, hit, width),
        ]
    if not tall:
        project = f"{padded(one_line(session.project_name), 12)} " * listing.all_projects
        numbers = f" {project}{session.agent:8}{session.turns:>3}t{age}"
        return [look.line(width, title, [(" ", ""), marks, (numbers, "muted")])]
    below = branch.replace("├", "│").replace("└", " ") + "  " * (1 + selected)
    details = f"{below}{' · '.join([*about, count(session.turns, 'turn')])}  "
    return [
        look.line(width, title, [(age, "muted")]),
        look.line(width, [(details, "muted"), marks]),
    ]


def _snippet(look: Look, listing: Listing, hit: Hit, width: int) -> Strip:
    """The snippet is centred for a wide line. In a narrow one the match has to come early."""
    text = hit.snippet
    start, end = next(iter(listing.highlighter.spans(text)), (0, 0))
    if start > _LEAD_IN and cell_len(text[:end]) > width * 2 // 3:
        text = "…" + text[start - _LEAD_IN :]
    who = {"typed": "❯ ", "reply": "  ", "title": "  "}.get(hit.kind, "▸ ")
    return look.marked(look.line(width, [(who, "primary"), (text, "muted")]), listing.highlighter)
