"""How adding and rewording many facts in one operation grows with their number.

Run `python -m tests.bench.memory_batch [SIZE...]`. Each figure is CPU time for one fact.
"""

import sys
import tempfile
import time
from pathlib import Path

from edgar.base.context import Context
from edgar.memory import gate
from edgar.memory.boundary import Proposal
from edgar.memory.operation import changing
from tests.bench.memory_scale import sentence


def add(operation, size):
    for _ in range(size):
        gate.admit(operation, Proposal(sentence()))


def reword(operation, size):
    for fact in operation.facts("active"):
        gate.revise(operation, fact, fact.text + " Really.", fact.project)


def main(folder):
    for size in map(int, sys.argv[1:] or (1_000, 4_000, 16_000)):
        context = Context(folder / str(size), folder)
        for work in (add, reword):
            start = time.process_time()
            with changing(context, "edit") as operation:
                work(operation, size)
            each = (time.process_time() - start) / size
            print(f"{work.__name__:8}{size:>7,} facts{each * 1000:7.2f} ms each")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
