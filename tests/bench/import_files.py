"""What an import makes of real instruction files, and what it loses.

    python tests/bench/import_files.py [--show] FILE...

Each file is imported into an empty memory. The code that it should keep is found by patterns of
this script's own, and not by edgar's parser. `--show` prints the facts, for judging them.
"""

import argparse
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from edgar.base.context import Context
from edgar.memory.boundary import clean
from edgar.usecases.memory.importing import import_path

FENCED = r"(?ms)^[ \t>]*(```+|~~~+)[^\n`]*\n(.*?)^[ \t>]*\1[ \t]*$"
COLUMNS = ("facts", "blocks", "blocks lost", "commands", "commands lost")


def squeezed(text):
    return "".join(text.replace("\\|", "|").split())


def facts_of(file):
    """The copy lies in a folder with the same name, since a title often repeats that."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, file.resolve().parent.name.lstrip(".") or "project")
        project.mkdir()
        shutil.copy(file, project)
        return import_path(Context(Path(scratch, ".edgar-home"), project), file.name).pending


def measure(file, facts):
    """A command is a line of a code block, or a piece of code in a sentence."""
    text = re.sub(r"(?s)\A---\n.*?\n---\n", "", file.read_text("utf-8-sig"))
    kept = squeezed("\n".join(f"{fact.topic}\n{fact.text}" for fact in facts))
    blocks = [
        [line for line in code.split("\n") if line.strip(" \t>")]
        for _, code in re.findall(FENCED, text)
    ]
    prose = re.sub(r"(?s)<!--.*?-->", "", re.sub(FENCED, "", text))
    commands = [line for block in blocks for line in block] + re.findall(r"`([^`]+)`", prose)
    lost = [c for c in commands if squeezed(clean(c.lstrip(" \t>"))) not in kept]
    blocks_lost = sum(not set(block).isdisjoint(lost) for block in blocks)
    figures = (len(facts), len(blocks), blocks_lost, len(commands), len(lost))
    return dict(zip(COLUMNS, figures, strict=True)), lost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    total = Counter()
    for file in arguments.files:
        facts = facts_of(file)
        figures, lost = measure(file, facts)
        total.update(figures)
        print(f"{file}: " + ", ".join(f"{number} {name}" for name, number in figures.items()))
        for command in lost:
            print(f"  lost: {command.strip()}")
        for fact in facts if arguments.show else ():
            print(f"  [{fact.source}] " + fact.text.replace("\n", "\n      "))
    print("All: " + ", ".join(f"{total[name]} {name}" for name in COLUMNS))


if __name__ == "__main__":
    main()
