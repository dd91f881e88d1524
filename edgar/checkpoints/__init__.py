"""Snapshots of a project's files at the ends of turns."""

from edgar.checkpoints.finding import Checkpoint, find

__all__ = ["Checkpoint", "find"]
