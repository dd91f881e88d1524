"""Active facts as Markdown for a person's editor. `buffer` reads that text back."""

from collections.abc import Container, Iterable, Iterator

from edgar.memory.buffer import NO_TOPIC, SCOPES, is_nested_bullet
from edgar.memory.model import Fact

_RULES = """\
<!--
edgar's memory. What you save becomes the new set, as one change you can undo.

  Change a line to replace its fact. Keep its [ID].
  Add a line that starts with "- " for a new fact, or "### " for a topic.
  Delete a line to forget its fact.
  Move a line to change its order, topic or scope. The brief starts at the top.
  Indented bullets belong to the fact above, which may also wrap over indented
  lines. Start one of those with "| " for a line break.

To cancel, save an empty file or leave without saving.
-->
"""
BUDGET_ENDS = "<!-- The brief's budget ends here. Below, only pinned facts are in it. -->"


def render(facts: Iterable[Fact], cut: Container[int] = ()) -> str:
    """`cut` has the facts from which on the brief has no room."""
    listed = list(facts)
    sections = [
        f"\n## {scope}\n\n" + "".join(_section([f for f in listed if f.scope == scope], cut))
        for scope in SCOPES
    ]
    return _RULES + "".join(sections)


def _section(facts: list[Fact], cut: Container[int]) -> Iterator[str]:
    topic = ""
    for number, fact in enumerate(facts):
        gap = "\n" if number else ""
        if fact.id in cut:
            yield f"{gap}{BUDGET_ENDS}\n\n"
            gap = ""
        if fact.topic != topic:
            topic = fact.topic
            yield f"{gap}### {topic or NO_TOPIC}\n\n"
        yield _bullet(fact)


def _bullet(fact: Fact) -> str:
    first, *rest = fact.text.split("\n")
    lines = [f"- [{fact.id}] {first}"]
    lines += [f"  {line}" if is_nested_bullet(line) else f"  | {line}".rstrip() for line in rest]
    lines += [f"  <!-- path: {glob} -->" for glob in fact.paths]
    return "".join(f"{line}\n" for line in lines)
