"""How many related and unrelated pairs of facts the gate holds back.

    python -m tests.bench.pairs [--semantic CACHE_FOLDER] [FILE...]

The rules were shaped on `tuning`. A FILE holds more pairs, as JSON lines of {a, b, label}.
"""

import argparse
import json
import re
from pathlib import Path

from edgar.memory.similarity import NEAR, relatedness
from tests.similarity.pairs import pairs, rates_of


def word_overlap(a, b):
    left, right = (set(re.findall(r"\w+", text.lower())) for text in (a, b))
    return len(left & right) / len(left | right) >= 0.5


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--semantic", metavar="CACHE_FOLDER")
    parser.add_argument("files", nargs="*", type=Path)
    options = parser.parse_args()
    checks = {"word overlap": word_overlap, "edgar": lambda a, b: relatedness(a, b) >= NEAR}
    if folder := options.semantic:
        from edgar.memory.semantic import SemanticRetriever

        retriever = SemanticRetriever(folder)

        def with_model(a, b):
            return relatedness(a, b, dict(retriever.retrieve(a, [("b", b)], 1)).get("b", 0)) >= NEAR

        checks["edgar, semantic"] = with_model
    sets = {name: pairs(name) for name in ("tuning", "held_out", "unseen")}
    for file in options.files:
        rows = map(json.loads, file.read_text("utf-8").splitlines())
        sets[file.name] = [(row["label"], row["a"], row["b"]) for row in rows]
    for name, labelled in sets.items():
        print(f"{name}, {len(labelled)} pairs")
        for check, is_near in checks.items():
            related, unrelated = rates_of(labelled, is_near)
            print(f"  {check:16} related {related:4.0%}  unrelated {unrelated:4.0%}")


if __name__ == "__main__":
    main()
