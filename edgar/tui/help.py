"""The help page and the palette, both made from the table of actions."""

from __future__ import annotations

from itertools import groupby

from edgar.render.cards import BLANK_ROW, CardRow, row
from edgar.tui.actions import ACTIONS, BAR, Action, Area
from edgar.tui.dialogs import Choice
from edgar.tui.keymap import Keymap, short_name
from edgar.usecases.slash import table as slash

_SEARCH_FORMS = {
    '"a phrase" -word': "Exactly that; without that",
    "agent:NAME project:x": "Also branch:, since:3d, file:path, tag:",
    "is:pinned": "Also archived, private, kept, adopted, fork, subagent",
}


def help_rows(keymap: Keymap, area: Area) -> list[CardRow]:
    rows = []
    for section, actions in groupby(_by_relevance(area), lambda action: action.section):
        rows.append(row("", section, "heading"))
        for action in actions:
            keys = " ".join(map(short_name, keymap.keys[action.id][:2])) or "(palette)"
            rows.append(row(f" {keys:13} ", action.help))
        rows.append(BLANK_ROW)
    rows.append(row("", "Searching", "heading"))
    rows += [row(f" {form:23}", meaning) for form, meaning in _SEARCH_FORMS.items()]
    rows += [BLANK_ROW, row("", "Slash commands", "heading")]
    rows += [row(f" {command.usage:17}", command.help) for command in slash.COMMANDS.values()]
    return rows


def palette_choices(keymap: Keymap, area: Area) -> list[Choice]:
    choices = []
    for action in _by_relevance(area):
        if action.areas != (BAR,) and action.id != "palette":
            key = keymap.key(action.id) if keymap.keys[action.id] else ""
            choices.append(Choice(action, action.help, before=key, after=action.section))
    return choices


def _by_relevance(area: Area) -> list[Action]:
    """First the actions that work here; among those, first the ones that work only here."""

    def order(action: Action) -> tuple[bool, int, str]:
        return area not in action.areas, len(action.areas), action.section

    return sorted(ACTIONS, key=order)
