"""How often the hook adds facts to a prompt, and whether a question gets its answer.

python tests/bench/prompt_facts.py DATA_FOLDER

The folder has `imported-facts.jsonl` (id, repo, text), `recall-questions.jsonl` (repo, question,
answers) and `real-prompts.jsonl` (text). Each repository's facts are a memory of their own, and
none of them counts as given, which is the most that the hook can add.
"""

import json
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from edgar.base.context import Context
from edgar.memory.database import open_to_read
from edgar.memory.relevance import notes_bearing_on
from edgar.memory.view import View
from edgar.usecases.hook_facts import MOST_FOR_A_PROMPT
from edgar.usecases.memory import adding, changing


def rows(name):
    return [json.loads(line) for line in Path(sys.argv[1], name).read_text("utf-8").splitlines()]


@contextmanager
def memory_of(facts):
    """Yields a function from a prompt to the data set's ids of the facts that it gets."""
    with tempfile.TemporaryDirectory() as folder:
        context = Context(folder, folder)
        ids = {adding.propose(context, fact["text"]).fact.id: fact["id"] for fact in facts}
        changing.confirm(context, *ids, keep_both=True)
        with open_to_read(context.home) as db:
            view = View(db, context)
            yield lambda text: {ids[n.id] for n in notes_bearing_on(view, text, MOST_FOR_A_PROMPT)}


def main():
    facts, questions = defaultdict(list), rows("recall-questions.jsonl")
    for fact in rows("imported-facts.jsonl"):
        facts[fact["repo"]].append(fact)
    prompts = [row["text"] for row in rows("real-prompts.jsonl")]
    for repo in sorted({question["repo"] for question in questions}):
        with memory_of(facts[repo]) as added:
            asked = [question for question in questions if question["repo"] == repo]
            answered = sum(bool(added(q["question"]) & set(q["answers"])) for q in asked)
            share = sum(bool(added(prompt)) for prompt in prompts) / len(prompts)
        print(f"{repo}, {len(facts[repo])} facts: {answered} of {len(asked)} questions answered;")
        print(f"  {share:.1%} of {len(prompts)} prompts of other projects get a fact")


if __name__ == "__main__":
    main()
