"""Which lasting preferences `learn` finds in real prompts, with no model.

    python -m tests.bench.learning PROMPTS.jsonl [--project NAME]... [--list]

Each line of the file is `{source, session, text, lasting: [{id, how, fact}]}`, oldest first.
`source` names a project, and `lasting` the preferences that the prompt shows (model-labelled).

The figures in the docs come from the prompts that people published in these GitHub repositories:
0xf1e/health-analyzer-poc, Abhisekpm/JobSpeak, AndrewJacop/doc_processor, AspireOne/laura-backend,
badlogic/pi-mono, closup/process-xbrl, edobry/minsky, mgunnin/meme-agent and yowainwright/es-check.

A preference counts as found if a proposal takes its wording from a prompt with that label. One
prompt can say several things, so read the proposals (`--list`) before you trust the count.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from edgar.memory.learning.finding import Known, find
from edgar.memory.learning.typed import Typed


def at_once(prompts):
    return find(prompts, [], [])


def session_by_session(prompts):
    """Run after each session, as a person would."""
    proposals, earlier = [], []
    for session in dict.fromkeys(prompt.session for prompt in prompts):
        new = [prompt for prompt in prompts if prompt.session == session]
        known = [Known(p.text, tuple(q.evidence.quote for q in p.evidence)) for p in proposals]
        proposals += find(new, earlier, known)
        earlier += new
    return proposals


def measure(run, projects, listing):
    found, labelled, proposed, matching = set(), set(), 0, 0
    for name, rows in projects.items():
        labelled |= {label["id"] for row in rows for label in row["lasting"]}
        prompts = [Typed(row["text"], row["session"], number) for number, row in enumerate(rows)]
        for proposal in run(prompts):
            labels = rows[proposal.evidence[0].evidence.turn]["lasting"]
            found |= {label["id"] for label in labels}
            proposed += 1
            matching += bool(labels)
            if listing:
                print(f"  {name}: {proposal.text}  {[label['fact'] for label in labels]}")
    print(
        f"{run.__name__}: {len(found)} of {len(labelled)} preferences; "
        f"{proposed} proposals, {matching} from a labelled prompt"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--project", action="append", help="only this source")
    parser.add_argument("--list", action="store_true", help="print each proposal")
    arguments = parser.parse_args()
    projects = defaultdict(list)
    for row in map(json.loads, arguments.prompts.read_bytes().splitlines()):
        if not arguments.project or row["source"] in arguments.project:
            projects[row["source"]].append(row)
    for run in (at_once, session_by_session):
        measure(run, projects, arguments.list)


if __name__ == "__main__":
    main()
