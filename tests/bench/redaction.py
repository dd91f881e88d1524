"""Redaction's accuracy on cases that did not shape its rules, and its speed.

    python -m tests.bench.redaction [FOLDER_OF_SOURCE_CODE]

The cases are model-written. One that leads to a change of the rules moves to
the tested cases beside it in tests/redact, and a new one takes its place.
"""

import random
import re
import sys
import sysconfig
import time
from collections import Counter
from pathlib import Path

from edgar.redact import redact
from tests.redact.samples import HERE, fill, leaks, lines

SECRETS = lines(HERE / "held_out_secrets.txt")
LOOK_ALIKES = lines(HERE / "held_out_look_alikes.txt")

HOSTILE = ("a-", "sk-", "eyJ-", "token=", "password ", 'key":"', "://a:", " -u ", "Cookie: a=")


def accuracy(rounds=20):
    rng = random.Random(0)
    missed, altered = Counter(), Counter()
    for _ in range(rounds):
        for template in SECRETS:
            text, parts = fill(template, rng)
            missed[template] += leaks(parts, redact(text))
        for template in LOOK_ALIKES:
            text, _ = fill(template, rng)
            altered[template] += redact(text) != text
    print(f"removed {1 - missed.total() / rounds / len(SECRETS):.1%} of {len(SECRETS)} secrets")
    print(f"altered {altered.total() / rounds / len(LOOK_ALIKES):.1%} of {len(LOOK_ALIKES)} others")
    for template, times in (missed + altered).items():
        print(f"  wrong {times}/{rounds}: {template!r}")


def seconds(work, texts):
    start = time.process_time()
    for text in texts:
        work(text)
    return time.process_time() - start


def speed(folder):
    texts = [path.read_text("utf-8", "replace") for path in folder.rglob("*.py")]
    megabytes = sum(map(len, texts)) / 1e6
    found = Counter()
    own = seconds(lambda text: redact(text, found), texts)
    peer = seconds(re.compile(r"(?i)(?:password|secret|token)\w* *[:=] *\S+").findall, texts)
    print(f"{megabytes:.0f} MB of code: {megabytes / own:.0f} MB/s, {found.total()} redactions")
    print(f"  {own / peer:.1f} times the time of one plain regular expression")
    for piece in HOSTILE:
        small, large = (seconds(redact, [piece * (size // len(piece))]) for size in (10**5, 10**6))
        print(f"1 MB of {piece!r}: {large:.2f} s, {large / max(small, 1e-4):.0f} times 100 KB")


if __name__ == "__main__":
    accuracy()
    speed(Path(sys.argv[1] if sys.argv[1:] else sysconfig.get_path("purelib")))
