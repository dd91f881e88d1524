"""Many proposals at once. The slow work is done first, so that other writers hardly wait."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from edgar.base.context import Context
from edgar.memory import gate, index
from edgar.memory.anchors import file_of
from edgar.memory.boundary import Proposal
from edgar.memory.connection import copy_in_memory
from edgar.memory.git import head_commit
from edgar.memory.operation import Operation
from edgar.memory.store import Store, reading


@contextmanager
def reading_a_copy(context: Context) -> Iterator[Store]:
    """For a long read, which would keep every writer from committing."""
    with reading(context) as store:
        copy = copy_in_memory(store.db)
    with closing(copy):
        index.bring_up_to_date(copy)
        yield Store(copy, context)


class Examiner:
    """Does the gate's reading for each proposal of a batch."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._head_commit = cache(head_commit)
        self._imported_from: dict[str, set[int]] = defaultdict(set)
        for fact in store.facts("active"):
            if fact.provenance == "import" and fact.source:
                self._imported_from[file_of(fact.source)].add(fact.id)

    def examine(self, proposal: Proposal) -> gate.Examined:
        """Whoever wrote a file meant all of its rules, so they are no rivals of each other."""
        siblings = self._imported_from[file_of(proposal.source or "")]
        return gate.examine(self._store, proposal, skip=siblings, head_commit=self._head_commit)


def withdraw(operation: Operation, id: int) -> bool:
    """Take back a proposal or a request that still waits. Unlike a no, that bans nothing."""
    fact = operation.find(id)
    if fact and fact.status == "pending":
        operation.change(id, status="forgotten", undone=True)
    elif fact and operation.request(fact):
        operation.change(id, request=None)
    else:
        return False
    return True


def allow_return(operation: Operation, proposal: Proposal) -> None:
    """A file has gone back to an earlier wording, which the gate would take for a repeat."""
    for twin in operation.twins(proposal.text, proposal.paths):
        current = operation.current(twin.id) if twin.status == "superseded" else None
        if current and current.id in proposal.replaces:
            operation.change(twin.id, status="forgotten", undone=True, superseded_by=None)
