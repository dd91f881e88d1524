"""How many related and unrelated pairs of facts the gate holds back.

    python -m tests.bench.pairs [--semantic CACHE_FOLDER]

The rules were shaped on `tuning` alone.
"""

import argparse
import re

from edgar.memory.similarity import NEAR, relatedness
from tests.similarity.pairs import pairs, rates


def word_overlap(a, b):
    left, right = (set(re.findall(r"\w+", text.lower())) for text in (a, b))
    return len(left & right) / len(left | right) >= 0.5


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--semantic", metavar="CACHE_FOLDER")
    checks = {"word overlap": word_overlap, "edgar": lambda a, b: relatedness(a, b) >= NEAR}
    if folder := parser.parse_args().semantic:
        from edgar.memory.semantic import SemanticRetriever

        retriever = SemanticRetriever(folder)

        def with_model(a, b):
            return relatedness(a, b, dict(retriever.retrieve(a, [("b", b)], 1)).get("b", 0)) >= NEAR

        checks["edgar, semantic"] = with_model
    for name in ("tuning", "held_out", "unseen"):
        print(f"{name}, {len(pairs(name))} pairs")
        for check, is_near in checks.items():
            related, unrelated = rates(name, is_near)
            print(f"  {check:16} related {related:4.0%}  unrelated {unrelated:4.0%}")


if __name__ == "__main__":
    main()
