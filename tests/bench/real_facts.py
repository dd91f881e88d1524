"""What the gate holds of real facts, and how often recall answers a question about them.

    python -m tests.bench.real_facts FACTS [--holds FILE] [--questions FILE...] [--semantic FOLDER]

Each file is JSON lines, and none is part of this project. The facts are from the instruction files
of public repositories, which each row names and which keep their credit. Labels are model-labelled.

    FACTS       {id, repo, text}: each repository's are added in order to a project of their own
    --holds     {new, old, label}: a hold is right only if its pair is labelled `overlaps`
    --questions {repo, question, answers}: `answers` are ids of FACTS
    --semantic  turns that setting on, with FOLDER as edgar's cache
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from edgar.base.context import Context
from edgar.memory import gate
from edgar.memory.boundary import Proposal
from edgar.memory.operation import changing
from edgar.usecases.memory.finding import recall


def rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def new_context(folder, cache):
    folder = Path(tempfile.mkdtemp(dir=folder))
    context = Context(folder / "home", folder)
    if cache:
        context.home.cache.parent.mkdir(parents=True, exist_ok=True)
        context.home.cache.symlink_to(Path(cache).resolve())
        context.home.config_file.write_text("semantic = true\n")
    return context


def holds(context, facts):
    """The text of each held fact, with that of its rival. A held fact stays pending."""
    with changing(context, "add") as operation:
        for row in facts:
            admission = gate.admit(operation, Proposal(row["text"]))
            if admission.result == "pending":
                yield row["text"], operation.get(admission.fact.replaces[0]).text


def keep_all(context, facts):
    with changing(context, "add") as operation:
        for row in facts:
            operation.change(gate.admit(operation, Proposal(row["text"])).fact.id, status="active")


def is_answered(context, question, texts):
    found = {fact.text for fact in recall(context, question["question"], limit=3)}
    return any(texts[id] in found for id in question["answers"])


def main(folder):
    parser = argparse.ArgumentParser()
    parser.add_argument("facts")
    parser.add_argument("--holds")
    parser.add_argument("--questions", nargs="+", default=[])
    parser.add_argument("--semantic", metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="print each fault")
    options = parser.parse_args()
    by_repo = defaultdict(list)
    for row in rows(options.facts):
        by_repo[row["repo"]].append(row)

    if options.holds:
        labels = {frozenset((row["new"], row["old"])): row["label"] for row in rows(options.holds)}
        counts = Counter()
        for facts in by_repo.values():
            for pair in holds(new_context(folder, options.semantic), facts):
                label = labels.get(frozenset(pair), "unlabelled")
                counts[label] += 1
                if options.show and label != "overlaps":
                    print(json.dumps({"new": pair[0], "old": pair[1], "label": label}))
        print(f"held {counts.total()}: {dict(counts)}")

    if options.questions:
        contexts = {repo: new_context(folder, options.semantic) for repo in by_repo}
        for repo, facts in by_repo.items():
            keep_all(contexts[repo], facts)
        texts = {row["id"]: row["text"] for row in rows(options.facts)}
        for path in options.questions:
            questions = rows(path)
            missed = [q for q in questions if not is_answered(contexts[q["repo"]], q, texts)]
            print(f"{Path(path).name}: {len(questions) - len(missed)} of {len(questions)} in top 3")
            if options.show:
                print(*(f"  {question['question']}" for question in missed), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
