"""Invented, model-labelled prompts: `fact` holds something worth keeping, and `none` does not."""

from pathlib import Path

from edgar.memory.learning.finding import find
from edgar.memory.learning.typed import Typed


def prompts(name):
    """One a line, in which ⏎ stands for a line break."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n").split(" | ", 1) for line in lines]


def is_proposed(text):
    return bool(find([Typed(text, "session", 1)], [], []))


def precision_and_recall(name):
    proposed = [label for label, text in prompts(name) if is_proposed(text)]
    facts = sum(label == "fact" for label, _ in prompts(name))
    return proposed.count("fact") / len(proposed), proposed.count("fact") / facts
