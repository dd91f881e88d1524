"""Fuzz the editor buffer: `python tests/fuzz/fuzz_buffer.py -max_total_time=60`. Needs atheris."""

import re
import sys

import atheris

with atheris.instrument_imports(include=["edgar"]):
    from edgar.memory import buffer, editing
    from edgar.memory.boundary import clean
    from edgar.memory.model import Fact

MARKS = [
    "\n",
    "\n  ",
    " ",
    "|",
    "- ",
    "* ",
    "[1]",
    "[2] ",
    "## global",
    "## project",
    "<!--",
    "-->",
]
BLANK = Fact._make([None] * len(Fact._fields))._replace(kind="identity")


def text_from(data):
    pieces = [
        data.PickValueInList(MARKS) if data.ConsumeBool() else data.ConsumeUnicodeNoSurrogates(4)
        for _ in range(data.ConsumeIntInRange(0, 12))
    ]
    return "".join(pieces)


def check(raw):
    data = atheris.FuzzedDataProvider(raw)
    texts = [clean(text_from(data)) or "x" for _ in range(2)]
    shown = {id: BLANK._replace(id=id, text=t, project=id % 2) for id, t in enumerate(texts, 1)}
    rendered = buffer.render(shown.values())
    assert not any(editing.compare(shown, rendered)), "an unchanged buffer changed something"

    # A word typed anywhere outside a comment ends up in a fact, or its line is reported.
    body = rendered.split("-->\n", 1)[1]
    at = data.ConsumeIntInRange(0, len(body))
    saved = f"{body[:at]}{text_from(data)}zqzq{text_from(data)}{body[at:]}"
    editing.compare(shown, saved)
    lines, problems = buffer.parse(saved, {id: fact.text for id, fact in shown.items()})
    commented = re.search(r"(?m)^\s*<!--", saved)
    assert problems or commented or any("zqzq" in line.text for line in lines), "text was dropped"


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
