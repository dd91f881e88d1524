"""Model-labelled pairs of facts: `duplicate`, `conflict` or `unrelated`."""

from pathlib import Path


def pairs(name):
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    return [line.split(" | ") for line in lines]


def rates(name, is_near):
    return rates_of(pairs(name), is_near)


def rates_of(labelled, is_near):
    """The shares flagged among the related pairs, and among the unrelated ones."""
    related, unrelated = [], []
    for label, a, b in labelled:
        (unrelated if label == "unrelated" else related).append(is_near(a, b))
    return sum(related) / len(related), sum(unrelated) / len(unrelated)
