"""The order of the review: by source, then by heading."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from edgar.base.text import one_line
from edgar.memory.anchors import file_of
from edgar.memory.model import TOPIC_JOINT, Fact, Request


class Group(NamedTuple):
    #: The imported file, or who proposed the facts.
    source: str
    topic: str

    @property
    def title(self) -> str:
        return TOPIC_JOINT.join(filter(None, self))


class Waiting(NamedTuple):
    fact: Fact
    group: Group
    #: A yes would replace or forget an active fact, so it is never decided with others.
    alone: bool


def group_of(fact: Fact, origin: Fact | Request) -> Group:
    if origin.provenance == "import" and origin.source:
        source = file_of(origin.source)
    elif origin.session:
        source = f"{origin.provenance}, session {origin.session}"
    else:
        source = "you" if origin.provenance == "person" else origin.provenance
    return Group(one_line(source), fact.topic)


def in_groups(queue: Iterable[Waiting]) -> list[Waiting]:
    """Sources, and the headings of each, come in the order of their first fact."""
    sources: dict[str, dict[str, list[Waiting]]] = {}
    for waiting in queue:
        topics = sources.setdefault(waiting.group.source, {})
        topics.setdefault(waiting.group.topic, []).append(waiting)
    return [
        waiting for topics in sources.values() for group in topics.values() for waiting in group
    ]
