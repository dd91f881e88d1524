"""Pieces of one-line rows."""

from __future__ import annotations

from rich.cells import cell_len, set_cell_size


def branch_lines(branches: list[bool]) -> str:
    """Draw the way down a tree: for each step, whether it is to the last child."""
    if not branches:
        return ""
    return "".join("  " if last else "│ " for last in branches[:-1]) + (
        "└ " if branches[-1] else "├ "
    )


def clipped(text: str, cells: int) -> str:
    """Cut text to a width on screen, where some characters take two cells and some none."""
    return text if cell_len(text) <= cells else set_cell_size(text, max(0, cells - 1)) + "…"


def padded(text: str, cells: int) -> str:
    return set_cell_size(clipped(text, cells), cells)
