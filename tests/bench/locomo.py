"""Search quality on LoCoMo (Maharana et al., 2024), through the real search path.

    python -m tests.bench.locomo PATH/TO/locomo10.json [--semantic]

Each conversation becomes one project, and each of its sessions a Claude Code transcript in which
the first speaker types and the second replies. Questions of categories 1 to 4 are asked verbatim,
for the default 20 hits.
"""

import argparse
import json
import os
import re
import tempfile
from datetime import datetime
from pathlib import Path

from edgar.base.context import Context
from edgar.usecases.sessions.search import search_sessions

KEPT_VARIABLES = ("PATH", "HF_", "SSL_", "REQUESTS_")


def write_conversation(home, sample, names):
    """Return each line's id by (session, position)."""
    conversation, places = sample["conversation"], {}
    folder = home / ".claude" / "projects" / "locomo"
    folder.mkdir(parents=True)
    for key, lines in conversation.items():
        if not re.fullmatch(r"session_\d+", key):
            continue
        time = datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
        records = []
        for position, line in enumerate(lines):
            role = "user" if line["speaker"] == conversation["speaker_a"] else "assistant"
            text = f"{line['speaker']}: {line['text']}" if names else line["text"]
            places[key, position] = line["dia_id"]
            records.append(
                {
                    "type": role,
                    "uuid": line["dia_id"],
                    "parentUuid": records[-1]["uuid"] if records else None,
                    "cwd": str(home),
                    "timestamp": time.isoformat(),
                    "message": {"role": role, "content": [{"type": "text", "text": text}]},
                }
            )
        (folder / f"{key}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    return places


def measure(sample, home, names, semantic):
    places = write_conversation(home, sample, names)
    os.environ["HOME"] = str(home)
    context = Context(home / "edgar", home)
    context.config.semantic = semantic
    session_of = {line: session for (session, _), line in places.items()}
    for question in sample["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"]))) & session_of.keys()
        if question["category"] > 4 or not evidence:
            continue
        hits = search_sessions(context, question["question"]).hits
        found = {places[hit.session.id, hit.message] for hit in hits[:10]}
        sessions = list(dict.fromkeys(hit.session.id for hit in hits))[:5]
        yield (
            len(found & evidence) / len(evidence),
            any(session_of[e] in sessions for e in evidence),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--semantic", action="store_true", help="needs the `semantic` extra")
    options = parser.parse_args()
    samples = json.loads(options.data.read_text("utf-8"))
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("HF_HOME", f"{scratch}/models")
        for names in (True, False):
            results = [
                result
                for number, sample in enumerate(samples)
                for result in measure(
                    sample, Path(scratch, f"{names}{number}"), names, options.semantic
                )
            ]
            messages, sessions = (
                sum(column) / len(results) for column in zip(*results, strict=True)
            )
            print(
                f"{'With' if names else 'Without'} the speaker's name in each message, "
                f"{len(results)} questions: evidence in the top 10 {messages:.1%}, "
                f"right session in the top 5 {sessions:.1%}"
            )


if __name__ == "__main__":
    main()
