"""Short ways to ask what an adapter made of a session."""

import os
from pathlib import Path

from edgar.sessions.trash import paths_to_trash
from edgar.transcript.changes import file_changes
from edgar.usecases.sessions.library import library_of
from edgar.usecases.sessions.trashing import plan_trash
from tests.transcripts import history


def blocks(context, name):
    return [(m.turn, block.kind, block.text) for m in history(context, name) for block in m.blocks]


def changed(context, name):
    made = (change for change in file_changes(history(context, name)) if change.succeeded)
    return [(c.path, c.diff().action, c.edit.added, c.edit.removed) for c in made]


def trash_paths(context, name):
    """The files are made old first, since a session that was just written is refused."""
    for path in Path.home().rglob("*.json*"):
        os.utime(path, (1_700_000_000, 1_700_000_000))
    return paths_to_trash(library_of(context).new_catalog(), plan_trash(context, [name]))
