"""What happens at a turn's end: a checkpoint of the files that the agent works on."""

from __future__ import annotations

from pathlib import Path

from edgar.base.config import load_config
from edgar.base.errors import EdgarError, as_edgar_error
from edgar.base.home import Home
from edgar.base.project import find_project
from edgar.checkpoints import failures
from edgar.checkpoints.pruning import keep_under
from edgar.checkpoints.taking import TurnEnd, take


def end_turn(home: Home, end: TurnEnd, started_in: str, cwd: str) -> None:
    """Outside a repository nothing is taken: nothing there says which files to leave out."""
    project = find_project(started_in)
    if project.git_dir is None:
        return
    # The agent may have moved on to another worktree of the same repository.
    current = find_project(cwd or started_in)
    checkout = current.checkout if current.git_dir == project.git_dir else project.checkout
    cap = load_config(home.config_file).checkpoint_megabytes * 10**6
    try:
        if Path.home().resolve().is_relative_to(checkout):
            raise EdgarError(
                f"The repository at {checkout} holds your home folder, with all its keys.",
                "Give the project a repository of its own.",
            )
        take(home, project.git_dir, checkout, end, cap)
        keep_under(home, cap)
    except Exception as error:
        failures.note(home, project.git_dir, as_edgar_error(error))
        raise
    failures.clear(home, project.git_dir)
