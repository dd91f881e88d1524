"""How often `blame --commit` names the right session, on the history of real repositories.

    python tests/bench/blame.py HOME [--half first|second] [--lines] [--misses] [NAME...]

HOME holds the agents' folders, a checkout `work/NAME` of each repository, and `truth-NAME.json`:
`{"commits": {sha: [session ids]}}`. docs/benchmarks.md uses the sessions that entireio/cli,
entireio/skills and EntityProcess/agentv publish (all MIT), with commit trailers as the truth.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from edgar.base.context import Context
from edgar.transcript.changes import file_changes
from edgar.usecases.sessions.blaming import blame_commit, blame_file
from edgar.usecases.sessions.library import library_of, refresh

SAMPLE = 100
FILES = 20


def answer(context, sha):
    credits = blame_commit(context, sha).credits
    return credits[0].session.id if credits else None


def score(context, commits, show_misses):
    outcomes = Counter()
    for sha, sessions in commits.items():
        first = answer(context, sha)
        outcome = "right" if first in sessions else "wrong" if first else "none"
        outcomes[outcome] += 1
        if outcome != "right":
            outcomes["unrecorded"] += not is_recorded(context, sha, sessions)
        if show_misses and outcome != "right":
            print(f"  {outcome} {sha[:10]} {first} for {' '.join(sessions)}")
    counts = ", ".join(f"{outcomes[name]} {name}" for name in ("right", "wrong", "none"))
    return f"{counts}; of the misses, {outcomes['unrecorded']} are not in their session's edits"


def is_recorded(context, sha, sessions):
    """Whether an edit of those sessions, made before the commit, adds or removes a line as it does.

    This compares plain text, and none of blame's own code, to tell what blame could have known.
    """
    show = ["git", "-C", context.cwd, "show", "--format=%ct", sha]
    time, *diff = subprocess.check_output(show, text=True, errors="replace").split("\n")
    library = library_of(context)
    for history in (library.history(library.find(name)) for name in sessions):
        for change in file_changes(history):
            if change.succeeded and history[change.position].time <= int(time) + 1:
                edit = [line for hunk in change.diff().hunks for line in hunk.diff()]
                if changed_lines(edit) & changed_lines(diff):
                    return True
    return False


def changed_lines(diff):
    lines = ("".join(line.split()) for line in diff if line.startswith(("+", "-")))
    return {line for line in lines if len(line) > 12}


def commits_of_no_session(checkout, first_session):
    log = ["git", "-C", checkout, "log", "--format=%H%x00%ct%x00%P%x00%an"]
    groups = {"merges": [], "bots'": [], "before the first session": []}
    for line in subprocess.check_output(log, text=True).splitlines():
        sha, time, parents, author = line.split("\0")
        if " " in parents:
            groups["merges"].append(sha)
        elif author.endswith("[bot]"):
            groups["bots'"].append(sha)
        elif int(time) < first_session:
            groups["before the first session"].append(sha)
    return {name: sorted(group)[:SAMPLE] for name, group in groups.items()}


def score_lines(context, commits):
    """Lines of today's files whose last commit has known sessions. The files are taken by name."""
    git = ["git", "-C", context.cwd]
    names = subprocess.check_output([*git, "show", "--format=", "--name-only", *commits], text=True)
    paths = sorted({path for path in names.split() if (context.cwd / path).is_file()})
    outcomes = Counter()
    for path in paths[:: max(1, len(paths) // FILES)]:
        shown = subprocess.check_output([*git, "blame", "-wsl", "--root", "HEAD", "--", path])
        credits = blame_file(context, path).credits
        authors = {number: c.session.id for c in credits for number in c.lines[path]}
        for number, line in enumerate(shown.split(b"\n"), 1):
            if sessions := commits.get(line[:40].decode()):
                author = authors.get(number)
                outcomes["right" if author in sessions else "wrong" if author else "none"] += 1
    return ", ".join(f"{outcomes[name]} {name}" for name in ("right", "wrong", "none"))


def measure(home, name, options):
    checkout = home / "work" / name
    commits = json.loads((home / f"truth-{name}.json").read_text())["commits"]
    if options.half:
        commits = {
            s: ids for s, ids in commits.items() if (s[0] < "8") == (options.half == "first")
        }
    context = Context(cwd=checkout)
    refresh(context)
    library_of(context).watched = True
    if options.lines:
        print(f"{name}: lines: {score_lines(context, commits)}")
        return
    print(f"{name}: {len(commits)} commits: {score(context, commits, options.misses)}", flush=True)
    if options.half == "first":
        return
    sessions = [s for s in library_of(context).visible() if s.project == str(checkout)]
    for group, shas in commits_of_no_session(checkout, min(s.started for s in sessions)).items():
        answered = [sha[:10] for sha in shas if answer(context, sha)]
        print(f"  {group}: {len(answered)} of {len(shas)} answered", *answered * options.misses)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=lambda text: Path(text).resolve())
    parser.add_argument("names", nargs="*")
    parser.add_argument("--half", choices=["first", "second"], help="Split by the hash.")
    parser.add_argument("--lines", action="store_true", help="Score lines, not commits.")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--cache", help="A home for edgar that outlasts the run.")
    options = parser.parse_intermixed_args()
    names = [path.stem.removeprefix("truth-") for path in sorted(options.home.glob("truth-*.json"))]
    with tempfile.TemporaryDirectory() as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(options.home), EDGAR_HOME=options.cache or scratch)
        for name in options.names or names:
            measure(options.home, name, options)


if __name__ == "__main__":
    main()
