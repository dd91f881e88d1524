"""What `edgar hook` costs, as a ratio to starting this Python and doing nothing.

python tests/bench/hooks.py [--rounds 60] [--facts 200]
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORDS = "build cache deploy invoice ledger queue review schema staging tenant token worker"
REMEMBER = """
import sys
from edgar.base.context import Context
from edgar.usecases.memory import adding, changing
context = Context()
changing.confirm(context, *(adding.add(context, t).fact.id for t in sys.stdin), keep_both=True)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--facts", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for command in (["init", "-q"], ["remote", "add", "origin", "git@example.com:team/shop"]):
            Path(home, "shop").mkdir(exist_ok=True)
            subprocess.run(["git", *command], cwd=Path(home, "shop"), check=True)
        place = {"cwd": Path(home, "shop"), "env": {"HOME": home, "PATH": os.defpath}}

        def run(argv, text):
            start = time.perf_counter()
            done = subprocess.run(argv, input=text.encode(), capture_output=True, **place)
            assert not done.returncode and not done.stderr, done.stderr
            return time.perf_counter() - start, done.stdout

        run([sys.executable, "-c", REMEMBER], "\n".join(facts(options.facts)))
        cases = list(cases_in(place["cwd"]))
        times = {name: [] for name, _, _ in cases}
        for _ in range(options.rounds):  # In turn, so that a busy moment falls on all alike.
            for name, argv, event in cases:
                seconds, output = run(argv, event)
                assert (b"# Memory" in output) == ("brief" in name)
                times[name].append(seconds)
    bare = statistics.median(times["bare Python"])
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{name:40} {median * 1000:6.1f} ms {median / bare:5.1f}×")


def facts(number):
    chance = random.Random(1)
    for count in range(number):
        a, b, c, d = chance.sample(WORDS.split(), 4)
        yield f"The {a} {b} runs before the {c} step, and keeps {count} {d} entries in src/{a}.py"


def cases_in(project):
    yield "bare Python", [sys.executable, "-c", "pass"], ""
    commands = {"as connected": [sys.executable, "-P", "-m", "edgar", "hook", "--agent", "claude"]}
    if script := shutil.which("edgar", path=Path(sys.executable).parent):
        commands["by the edgar script"] = [script, "hook"]
    events = {
        "ordinary prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Fix the login test"},
        "brief": {"hook_event_name": "SessionStart", "source": "startup"},
    }
    for how, argv in commands.items():
        for what, event in events.items():
            yield f"{what}, {how}", argv, json.dumps({**event, "cwd": str(project)})


if __name__ == "__main__":
    main()
