"""How a session, or a hit in one, looks in the list."""

from __future__ import annotations

from typing import NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from edgar.base.text import count, one_line
from edgar.base.when import ago
from edgar.render.cards import Span
from edgar.render.rows import branch_lines, padded
from edgar.render.session_labels import labels
from edgar.search.hits import Highlighter, Hit
from edgar.sessions.session import Session
from edgar.transcript.source import SessionKey
from edgar.tui.painter import Painter
from edgar.usecases.sessions.navigation import name_of

#: How many characters stand before the match when a snippet has to be cut.
_LEAD_IN = 18
_SNIPPET_MARKS = {"typed": "❯ ", "reply": "  ", "title": "  "}


class RowKey(NamedTuple):
    """What makes it the same row after the list is fetched again."""

    session: str
    message: int | None


class Row(NamedTuple):
    session: Session
    #: For each step down the tree of forks, whether it is to the last child.
    branches: list[bool]
    hit: Hit | None = None

    @property
    def name(self) -> str:
        return name_of(self.session)

    @property
    def key(self) -> RowKey:
        return RowKey(self.name, self.hit.message if self.hit else None)


class Listing(NamedTuple):
    rows: list[Row]
    highlighter: Highlighter
    #: Days left, by session id.
    expiring: dict[SessionKey, int]
    all_projects: bool

    @property
    def is_search(self) -> bool:
        return bool(self.rows) and self.rows[0].hit is not None


class RowPainter(NamedTuple):
    painter: Painter
    listing: Listing
    row: Row
    width: int
    is_selected: bool

    def lines(self, row_height: int) -> list[Strip]:
        if self.row.hit:
            return [self._hit_heading(self.row.hit), self._snippet(self.row.hit)]
        return self._two_lines() if row_height > 1 else [self._one_line()]

    def _one_line(self) -> Strip:
        session = self.row.session
        columns = f" {session.agent:8}{session.turns:>3}t{self._age()}"
        if self.listing.all_projects:
            columns = f" {padded(one_line(session.project_name), 12)}{columns}"
        right = [(" ", ""), self._labels(), (columns, "muted")]
        return self.painter.line(self.width, self._title(), right)

    def _two_lines(self) -> list[Strip]:
        tree = branch_lines(self.row.branches).replace("├", "│").replace("└", " ")
        indent = "    " if self.is_selected else "  "
        details = f"{tree}{indent}{self._origin()} · {count(self.row.session.turns, 'turn')}  "
        return [
            self.painter.line(self.width, self._title(), [(self._age(), "muted")]),
            self.painter.line(self.width, [(details, "muted"), self._labels()]),
        ]

    def _hit_heading(self, hit: Hit) -> Strip:
        about = f"{self._origin()} · turn {hit.turn} ·" if self.width > 60 else hit.session.agent
        return self.painter.line(self.width, self._title(), [(f" {about}{self._age()}", "muted")])

    def _snippet(self, hit: Hit) -> Strip:
        """The snippet is centred for a wide line. In a narrow one the match has to come early."""
        text, highlighter = hit.snippet, self.listing.highlighter
        start, end = next(iter(highlighter.spans(text)), (0, 0))
        if start > _LEAD_IN and cell_len(text[:end]) > self.width * 2 // 3:
            text = "…" + text[start - _LEAD_IN :]
        spans = [(_SNIPPET_MARKS.get(hit.kind, "▸ "), "primary"), (text, "muted")]
        return self.painter.highlight(self.painter.line(self.width, spans), highlighter)

    def _title(self) -> list[Span]:
        session = self.row.session
        return [
            ("✓ " if self.is_selected else "", "key"),
            (branch_lines(self.row.branches), "muted"),
            (session.title or "(no title)", "muted" if session.archived else ""),
        ]

    def _labels(self) -> Span:
        return ", ".join(labels(self.row.session, self.listing.expiring)), "accent"

    def _origin(self) -> str:
        session = self.row.session
        if self.listing.all_projects:
            return f"{session.agent} · {session.project_name[:18]}"
        return session.agent

    def _age(self) -> str:
        return f" {ago(self.row.session.updated):>3}"
