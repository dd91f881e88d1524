"""How `memory add`, `memory recall` and the brief scale from 100 facts to 10,000.

Run `python tests/bench/memory_scale.py`. Each figure is the median of whole processes, with
all the work and both sizes taking turns.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from edgar.base.context import Context
from edgar.memory import gate
from edgar.memory.operation import changing

SIZES = (100, 10_000)
ROUNDS = 21
COMMON = "use run test build deploy service config database file before after always never"
BRIEF = (
    "from edgar.base.context import Context; from edgar.usecases.memory.brief import brief;"
    "print(brief(Context(), max_bytes=10000).text)"
)

chance = random.Random(1)
WORDS = COMMON.split() + [
    "".join(chance.choices("abcdefghiklmnoprstuvw", k=chance.randint(4, 9))) for _ in range(5000)
]
ZIPF = [1 / rank for rank in range(1, len(WORDS) + 1)]


def sentence():
    return "We " + " ".join(chance.choices(WORDS, ZIPF, k=chance.randint(6, 16))) + "."


def fill(home, project, size):
    with changing(Context(home, project), "add") as operation:
        for _ in range(size):
            id = gate.claim(operation, sentence(), "fact", operation.project, None)
            operation.change(id, status="active")


def seconds(arguments, home, project):
    environment = {"PATH": os.environ["PATH"], "HOME": str(project), "EDGAR_HOME": str(home)}
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], cwd=project, env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main(folder):
    homes = [folder / str(size) for size in SIZES]
    for home, size in zip(homes, SIZES, strict=True):
        fill(home, folder, size)
    edgar = ["-m", "edgar", "memory"]
    work = {
        "add": lambda: [*edgar, "add", sentence()],
        "add, with the day's backup": lambda: [*edgar, "add", sentence()],
        "recall, a rare word": lambda: [*edgar, "recall", chance.choice(WORDS[100:])],
        "recall, the commonest word": lambda: [*edgar, "recall", WORDS[0]],
        "recall, a question": lambda: [*edgar, "recall", f"How do {sentence()}?"],
        "brief, as a hook makes it": lambda: ["-c", BRIEF],
        "bare Python": lambda: ["-c", "pass"],
    }
    times = {(name, home): [] for name in work for home in homes}
    for _ in range(ROUNDS):
        for name, arguments in work.items():
            same = arguments()
            for home in homes:
                if "backup" in name:
                    shutil.rmtree(home / "backups")
                times[name, home].append(seconds(same, home, folder))
    print(f"{'':28}{SIZES[0]:>8,}{SIZES[1]:>10,}   ratio")
    for name in work:
        small, large = (statistics.median(times[name, home]) * 1000 for home in homes)
        print(f"{name:28}{small:5.0f} ms{large:7.0f} ms{large / small:7.2f}×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
