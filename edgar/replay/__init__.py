"""Working out what a project's files held after a turn, and putting that in a worktree."""
