"""What `edgar hook` costs, as a ratio to starting this Python and doing nothing.

python tests/bench/hooks.py [--rounds 60] [--facts 200] [--instructions]

On a busy machine, `--instructions` counts those with valgrind instead of measuring time.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

WORDS = "build cache deploy invoice ledger queue review schema staging tenant token worker"
REMEMBER = """
import sys
from edgar.base.context import Context
from edgar.usecases.memory import adding, changing
context = Context()
changing.confirm(context, *(adding.add(context, t).fact.id for t in sys.stdin), keep_both=True)
adding.add(context, "Refunds need a second approver")
for number, folder in enumerate(("api", "web", "jobs", "docs", "tools")):
    text = f"Rule {number} of the {folder} folder: handlers stay thin"
    fact = adding.add(context, text, paths=[f"{folder}/**/*.py"]).fact
    changing.confirm(context, fact.id, keep_both=True)
"""


class Case(NamedTuple):
    name: str
    argv: list
    event: dict
    adds: bool
    cold: bool = False


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--facts", type=int, default=200)
    parser.add_argument("--instructions", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for command in (["init", "-q"], ["remote", "add", "origin", "git@example.com:team/shop"]):
            Path(home, "shop").mkdir(exist_ok=True)
            subprocess.run(["git", *command], cwd=Path(home, "shop"), check=True)
        env = {"HOME": home, "PATH": os.defpath, "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        place = {"cwd": Path(home, "shop"), "env": env}

        measure = instructions if options.instructions else milliseconds
        milliseconds([sys.executable, "-c", REMEMBER], "\n".join(facts(options.facts)), place)
        cases = list(cases_in(place["cwd"], timed=not options.instructions))
        costs = {case.name: [] for case in cases}
        for case in cases:  # The first start in a folder fills the cache.
            milliseconds(case.argv, json.dumps(case.event), place)
        for number in range(1 if options.instructions else options.rounds):
            for case in cases:  # In turn, so that a busy moment falls on all alike.
                if case.cold:
                    shutil.rmtree(Path(home, ".cache", "edgar", "places"), ignore_errors=True)
                event = {**case.event, "session_id": f"{case.name} {number}"}
                cost, output = measure(case.argv, json.dumps(event), place)
                assert (b"# Memory" in output) == case.adds, case.name
                costs[case.name].append(cost)
    bare = statistics.median(costs["bare Python"])
    for name, measured in costs.items():
        median, unit = statistics.median(measured), "million" if options.instructions else "ms"
        print(f"{name:40} {median:6.1f} {unit} {median / bare:5.2f}×")


def milliseconds(argv, text, place):
    start = time.perf_counter()
    done = subprocess.run(argv, input=text.encode(), capture_output=True, **place)
    assert not done.returncode and not done.stderr, done.stderr
    return (time.perf_counter() - start) * 1000, done.stdout


def instructions(argv, text, place):
    """In millions."""
    tool = [
        "valgrind",
        "--tool=cachegrind",
        "--cache-sim=no",
        f"--cachegrind-out-file={os.devnull}",
    ]
    done = subprocess.run([*tool, *argv], input=text.encode(), capture_output=True, **place)
    count = re.search(rb"I +refs: +([\d,]+)", done.stderr)[1]
    return int(count.replace(b",", b"")) / 1e6, done.stdout


def facts(number):
    chance = random.Random(1)
    for count in range(number):
        a, b, c, d = chance.sample(WORDS.split(), 4)
        yield f"The {a} {b} runs before the {c} step, and keeps {count} {d} entries in src/{a}.py"


def cases_in(project, timed):
    def event(name, **fields):
        return {"hook_event_name": name, "cwd": str(project), **fields}

    def prompt(text):
        return event("UserPromptSubmit", prompt=text)

    def read(file):
        return event("PostToolUse", tool_name="Read", tool_input={"file_path": file})

    hook = [sys.executable, "-P", "-m", "edgar", "hook", "--agent", "claude"]
    start = event("SessionStart", source="startup")
    long_prompt = " ".join(f"{word} detail{n}" for n, word in enumerate(WORDS.split() * 20))
    yield Case("bare Python", [sys.executable, "-c", "pass"], {}, adds=False)
    yield Case("brief, the first in a folder", hook, start, adds=True, cold=True)
    yield Case("brief", hook, start, adds=True)
    yield Case("prompt, no fact", hook, prompt("Fix the login test"), adds=False)
    yield Case("prompt, a fact", hook, prompt("Who can approve refunds?"), adds=True)
    yield Case("prompt of 480 words", hook, prompt(long_prompt), adds=False)
    yield Case("tool call, no fact", hook, read("README.md"), adds=False)
    yield Case("tool call, a fact", hook, read("api/orders.py"), adds=True)
    if timed and (script := shutil.which("edgar", path=Path(sys.executable).parent)):
        yield Case("brief, by the edgar script", [script, "hook"], start, adds=True)


if __name__ == "__main__":
    main()
