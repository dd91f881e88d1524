"""A real repository, and sessions whose edits really change it."""

import os
import subprocess
from pathlib import Path

from edgar.base.context import Context
from edgar.usecases.sessions.blaming import blame_commit, blame_file
from tests import transcripts
from tests.transcripts import Transcript

BASE = "import decimal\nRATE_OF_TAX = decimal.Decimal('0.2')\n"
TOTAL = (
    "def total(basket, discount):\n"
    "    prices = [item.price * item.amount for item in basket.items]\n"
    "    return round_to_cents(sum(prices) * (1 - discount), mode='half even')\n"
)
SHIPPING = (
    "def shipping(parcel, country):\n"
    "    zone = ZONES.get(country.upper(), FARTHEST_ZONE)\n"
    "    return zone.base_price + zone.per_kilo * parcel.weight\n"
)


def git(*arguments, authored=None):
    """Each command runs a while after the last record, on the transcripts' clock."""
    now = [next(transcripts._clock) for _ in range(10)][5]
    dates = {"GIT_AUTHOR_DATE": f"@{authored or now} +0000", "GIT_COMMITTER_DATE": f"@{now} +0000"}
    who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    environment = {**os.environ, **dates}
    return subprocess.check_output(["git", *who, *arguments], env=environment, text=True).strip()


def commit(subject="Change it"):
    git("add", "-A", "--", ".", ":!.edgar")
    git("commit", "-qm", subject)
    return git("rev-parse", "HEAD")


def save(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def edit(session, path, old, new, failed=False):
    if not failed:
        save(path, Path(path).read_text("utf-8").replace(old, new, 1))
    whole = os.path.abspath(path)
    if session.agent == "codex":
        lines = [f"-{x}" for x in old.splitlines()] + [f"+{x}" for x in new.splitlines()]
        patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines])
        return session.tool({"input": f"{patch}\n*** End Patch"}, "Success", "apply_patch")
    name, arguments = {
        "claude": ("Edit", {"file_path": whole, "old_string": old, "new_string": new}),
        "gemini": ("replace", {"file_path": whole, "old_string": old, "new_string": new}),
        "pi": ("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}),
        "edgar": ("edit", {"path": path, "old": old, "new": new}),
    }[session.agent]
    return session.tool(arguments, "Success", name, failed)


def append(session, text, path="cart.py"):
    last = Path(path).read_text("utf-8").splitlines(keepends=True)[-1]
    return edit(session, path, last, last + text)


def write(session, path, text):
    save(path, text)
    return session.tool({"file_path": os.path.abspath(path), "content": text}, "Done", "Write")


def author_of_total(agent="claude"):
    """It writes lines 3 to 5 of cart.py, in its second turn."""
    return append(Transcript(agent).turns("one").prompt("Add a total"), TOTAL).reply("Added")


def authors(target):
    found = blame_file(Context(), target).credits
    return [(c.session.id, c.turn, *c.lines.values()) for c in found]


def behind(revision):
    found = blame_commit(Context(), revision).credits
    return [(c.session.id, c.turn, c.line_count) for c in found]


def start_repository():
    git("init", "-qb", "main")
    git("remote", "add", "origin", "https://example.com/team/shop.git")
    save("cart.py", BASE)
    commit("Start")
