"""What a checkpoint adds to a turn, as a ratio to `git status` in a clone of the same repository.

python tests/bench/checkpoints.py REPOSITORY [--rounds 60]

Each round edits three files and adds one. The hook is the line that `connect` writes, run by a
shell as Claude Code and Codex run it, and timed until it has exited and closed its output.
"""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

EDGAR = [sys.executable, "-P", "-m", "edgar"]
#: Time for the hook's background process to exit once it has stored its checkpoint.
SETTLE_SECONDS = 0.15


class Bench:
    def __init__(self, home, repository):
        self.clone, self.store = home / "clone", home / ".local/share/edgar/checkpoints"
        path = os.environ.get("PYTHONPATH", "")
        self.env = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": path}
        clone = ["git", "clone", "-q", "--no-hardlinks", repository, self.clone]
        subprocess.run(clone, check=True, env=self.env)
        self.run([*EDGAR, "connect", "claude", "--checkpoints", "--yes"])
        settings = json.loads((home / ".claude/settings.json").read_text())
        self.line = settings["hooks"]["Stop"][0]["hooks"][0]["command"]
        fields = {"session_id": "s", "cwd": str(self.clone), "last_assistant_message": "Ok. " * 500}
        self.event = json.dumps({"hook_event_name": "Stop", **fields}).encode()
        self.files = self.run(["git", "ls-files", "-z"]).decode().split("\0")[:-1]

    def run(self, argv, data=b""):
        place = {"cwd": self.clone, "env": self.env}
        return subprocess.run(argv, input=data, capture_output=True, check=True, **place).stdout

    def milliseconds(self, argv, data=b""):
        start = time.perf_counter()
        self.run(argv, data)
        return (time.perf_counter() - start) * 1000

    def stored(self):
        with closing(sqlite3.connect(self.store / "checkpoints.db", timeout=60)) as db:
            return db.execute("SELECT count(DISTINCT tree) FROM checkpoints").fetchone()[0]

    def edit(self, chance):
        plain = [name for name in self.files if not (self.clone / name).is_symlink()]
        for name in (*chance.sample(plain, 3), f"new-{chance.random()}.txt"):
            with (self.clone / name).open("a") as file:
                file.write(f"{chance.random()}\n")

    def in_foreground(self):
        return self.milliseconds([*EDGAR, "hook", "--agent", "claude"], self.event)

    def as_connected(self):
        before, deadline = self.stored(), time.monotonic() + 60
        cost = self.milliseconds(["/bin/sh", "-c", self.line], self.event)
        while self.stored() == before:
            assert time.monotonic() < deadline, "The hook took no checkpoint."
            time.sleep(0.02)
        time.sleep(SETTLE_SECONDS)
        return cost

    def megabytes(self):
        return sum(path.stat().st_blocks for path in self.store.rglob("*")) * 512 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository")
    parser.add_argument("--rounds", type=int, default=60)
    options, chance, costs = parser.parse_args(), random.Random(1), defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(Path(home), options.repository)
        # Git reads every file that is as new as its index, which would slow the peer unfairly.
        time.sleep(2)
        bench.run(["git", "status"])
        costs["the first snapshot"].append(bench.in_foreground())
        first = bench.megabytes()
        for _ in range(options.rounds):  # In turn, so that a busy moment falls on all alike.
            bench.edit(chance)
            costs["git status"].append(bench.milliseconds(["git", "status"]))
            costs["the hook, which the turn waits for"].append(bench.as_connected())
            costs["bare Python"].append(bench.milliseconds([sys.executable, "-c", "pass"]))
            bench.edit(chance)
            costs["a later snapshot"].append(bench.in_foreground())
        assert bench.stored() == 2 * options.rounds + 1
        each = (bench.megabytes() - first) / (2 * options.rounds) * 1000
    print(f"{len(bench.files):,} files: {first:.1f} MB at first, then {each:.0f} KB a turn")
    status = statistics.median(costs["git status"])
    for name, measured in costs.items():
        median = statistics.median(measured)
        print(f"{name:36} {median:7.1f} ms {median / status:6.2f}×")


if __name__ == "__main__":
    main()
