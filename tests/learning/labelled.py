"""Model-labelled prompts: `fact` holds something worth keeping, and `none` does not."""

from pathlib import Path


def prompts(name):
    """One a line, in which ⏎ stands for a line break."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n").split(" | ", 1) for line in lines]
