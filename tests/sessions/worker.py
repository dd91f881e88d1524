"""Forks, saves, adopts, appends and indexes until it is killed, and prints what is done."""

import itertools
import sys
import uuid

import edgar
from edgar.base.context import Context
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.library import update_index
from edgar.usecases.sessions.sharing import save_session

parent, rounds = sys.argv[1], int(sys.argv[2])
context, log = Context(), edgar.open_session(sys.argv[3])
print("ready", flush=True)
for _ in range(rounds) if rounds else itertools.count():
    print("session", fork_session(context, parent).id, flush=True)
    path = save_session(context, parent, f"saved/{uuid.uuid4()}.jsonl").path
    print("file", path, flush=True)
    print("session", adopt_file(context, str(path)).id, flush=True)
    log.append("user", note := uuid.uuid4().hex)
    print("note", note, flush=True)
    update_index(context, rebuild=not rounds)
