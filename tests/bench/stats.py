"""Time a warm `edgar stats` against `edgar list`, on many invented sessions.

python -m tests.bench.stats SCRATCH_FOLDER [SESSIONS]
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import uuid
from pathlib import Path

from edgar.base.when import iso

MODELS = ("claude-opus-4-5", "claude-sonnet-4-5", "claude-haiku-4-5")
TURNS, RESPONSES_IN_A_TURN = 5, 6


def records(number, chance):
    time, parent = 1_767_225_600 + chance.randrange(300 * 86400), None
    model = chance.choice(MODELS)
    for step in range(TURNS * (RESPONSES_IN_A_TURN + 1)):
        role = "assistant" if step % (RESPONSES_IN_A_TURN + 1) else "user"
        message = {"role": role, "content": f"Step {step} of task {number}"}
        key = str(uuid.UUID(int=chance.getrandbits(128)))
        if role == "assistant":
            counts = {"input_tokens": chance.randrange(900), "output_tokens": 200}
            message |= {"id": key, "model": model, "usage": counts}
        about = {"uuid": key, "parentUuid": parent, "cwd": f"/work{number % 20}"}
        yield {"type": role, "timestamp": iso(time + step * 20), "message": message, **about}
        parent = key


def write_history(home, sessions):
    chance = random.Random(1)
    for number in range(sessions):
        path = home / f".claude/projects/p{number % 20}/{uuid.UUID(int=number)}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records(number, chance)))


def cpu_seconds(home, *arguments):
    env = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": os.getcwd()}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "edgar", *arguments, "--json"]
    subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    sessions = int(sys.argv[2]) if len(sys.argv) > 2 else 20_000
    home = Path(sys.argv[1]).resolve() / f"home-{sessions}"
    if not home.exists():
        write_history(home, sessions)
    cpu_seconds(home, "index")
    print(f"The first stats: {cpu_seconds(home, 'stats'):.2f} s of CPU")
    runs = [(cpu_seconds(home, "stats"), cpu_seconds(home, "list", "--limit=1")) for _ in range(3)]
    stats, listing = map(statistics.median, zip(*runs, strict=True))
    print(f"Warm: {stats:.2f} s, which is {stats / listing:.2f} times a list's {listing:.2f} s")


if __name__ == "__main__":
    main()
