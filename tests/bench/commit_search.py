"""Search quality on real sessions: does a commit's subject find the session that made it?

    python -m tests.bench.commit_search HOME

HOME has agents' sessions, a checkout of each repository in `work/NAME`, and `truth-NAME.json`,
which is `{"commits": {sha: [session ids]}}`. The published figures are for the sessions that the
authors of entireio/cli, entireio/skills and EntityProcess/agentv (all MIT) recorded with their
commits. The first commit of each set of sessions is asked for, in all projects at once.
"""

import argparse
import json
import os
import subprocess
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

from edgar.base.context import Context
from edgar.usecases.sessions.search import search_sessions


class Question(NamedTuple):
    subject: str
    sessions: frozenset[str]

    @property
    def half(self):
        return "held out" if zlib.crc32(min(self.sessions).encode()) % 2 else "tuned on"


def questions(home):
    for truth in sorted(home.glob("truth-*.json")):
        checkout = home / "work" / truth.stem.removeprefix("truth-")
        first_commits = {}
        for sha, sessions in json.loads(truth.read_text("utf-8"))["commits"].items():
            first_commits.setdefault(frozenset(sessions), sha)
        for sessions, sha in first_commits.items():
            command = ["git", "-C", checkout, "log", "-1", "--format=%s", sha]
            yield Question(subprocess.check_output(command, encoding="utf-8").strip(), sessions)


def rank(context, question):
    """The place of the first right session, from 1, or None."""
    hits = search_sessions(context, question.subject).hits
    found = dict.fromkeys(hit.session.id for hit in hits)
    return next((n for n, name in enumerate(found, 1) if name in question.sessions), None)


def report(name, ranks):
    first = ranks.count(1)
    top_five = sum(1 for place in ranks if place and place <= 5)
    share = first / max(1, len(ranks))
    print(f"{name}: {len(ranks)} subjects, first {first} ({share:.1%}), in the top 5 {top_five}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    home = parser.parse_args().home.resolve()
    asked = list(questions(home))
    os.environ.clear()
    os.environ["HOME"] = str(home)
    with tempfile.TemporaryDirectory() as scratch:
        context = Context(Path(scratch), home)
        ranks = [rank(context, question) for question in asked]
    for half in ("tuned on", "held out"):
        report(half, [place for q, place in zip(asked, ranks, strict=True) if q.half == half])
    report("all", ranks)


if __name__ == "__main__":
    main()
