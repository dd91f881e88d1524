"""How adding and rewording many facts in one operation grows with their number.

Run `python -m tests.bench.memory_batch [SIZE...]`. Each figure is CPU time for one fact.
"""

import sys
import tempfile
import time
from pathlib import Path

from edgar.base.context import Context
from edgar.usecases.memory import adding, editing, reviewing
from tests.bench.memory_scale import sentence


def edit(context, change):
    draft = editing.begin_edit(context)
    draft.path.write_text(change(draft.path.read_text("utf-8")), "utf-8")
    editing.apply_edit(context, editing.plan_edit(draft))


def add_in_editor(context, size):
    lines = "".join(f"- {sentence()}\n" for _ in range(size))
    edit(context, lambda text: text.replace("\n## project\n", f"\n## project\n{lines}"))


def reword_in_editor(context, size):
    edit(context, lambda text: text.replace("] We ", "] They "))


def propose(context, size):
    adding.propose_batch(context, "import", [adding.Proposal(sentence()) for _ in range(size)])


def keep_all(context, size):
    reviewing.decide_batch(context, reviewing.review_batch(context), take=True)


def main(folder):
    for size in map(int, sys.argv[1:] or (1_000, 4_000)):
        context = Context(folder / str(size), folder)
        for work in (add_in_editor, reword_in_editor, propose, keep_all):
            start = time.process_time()
            work(context, size)
            each = (time.process_time() - start) / size
            print(f"{work.__name__:18}{size:>7,} facts{each * 1000:7.2f} ms each", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
