"""Output that is safe for terminals and pipes. It needs no click, so `quick` can use it."""

import sys

from edgar.base.text import printable


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(f"edgar: {printable(text)}", file=sys.stderr, flush=True)


def json_text(value: object) -> str:
    """Return JSON in which nothing can act on a terminal."""
    import json

    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def print_json(value: object) -> None:
    sys.stdout.write(json_text(value) + "\n")


def report(as_json: bool, value: object, text: str) -> None:
    """Print the outcome of a command, for a program or for a person."""
    if as_json:
        print_json(value)
    else:
        say(text)
