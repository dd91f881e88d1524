"""The other process in the durability tests."""

import os
import random
import signal
import sys
import traceback

from edgar.base.context import Context
from edgar.memory import backups, database, similarity
from edgar.memory.connection import connect, database_path
from edgar.usecases.memory import adding, editing, finding, history

context = Context()


def word():
    return os.urandom(6).hex()


def active():
    return sorted(fact.text for fact in finding.list_facts(context, ["active"]))


def say(*words):
    os.write(1, f"{' '.join(words)}\n".encode())


def change_forever():
    """Before each change, say what the active facts will be after it."""
    earlier = []
    while True:
        before, new = active(), [word(), word()]
        action = random.choice(["add", "edit", "undo", "undo"] if earlier else ["add", "edit"])
        if action == "undo":
            say(action, *earlier.pop())
            history.undo(context)
        elif action == "add":
            say(action, *sorted([*before, new[0]]))
            adding.add(context, new[0])
        else:
            draft = editing.begin_edit(context)
            lines = [f"- [{id}] {fact.text}" for id, fact in draft.shown.items()][-3:]
            draft.path.write_text("\n".join(["## project", *lines, *(f"- {text}" for text in new)]))
            say(action, *sorted([*(line.split()[-1] for line in lines), *new]))
            editing.apply_edit(context, editing.plan_edit(draft))
        say("done")
        if action != "undo":
            earlier.append(before)


def killable():
    """For each delay on standard input, fork a writer that is killed after that much CPU time.

    SIGPROF ends it as abruptly as SIGKILL would, however busy the machine is.
    """
    similarity.terms("Load the lexicon once, for all writers")
    for delay in sys.stdin:
        child = os.fork()
        if not child:
            try:
                signal.setitimer(signal.ITIMER_PROF, float(delay))
                change_forever()
            finally:
                traceback.print_exc()
                os._exit(1)
        assert os.waitpid(child, 0)[1] == signal.SIGPROF
        say("killed")


def writer():
    for text in ["shared", *(word() for _ in range(10))]:
        say(adding.add(context, text).fact.text)


def torn():
    """Die with a transaction half written to the file."""
    db = connect(database_path(context.home))
    db.execute("PRAGMA cache_size = 1")
    db.execute("BEGIN")
    db.execute("UPDATE facts SET text = hex(randomblob(200000))")
    os._exit(1)


def migrate(fatal_step):
    """Migrate, and die just before that SQL statement. Prints how many there are."""
    steps = []

    def trace(statement):
        if len(steps) == int(fatal_step):
            os.kill(os.getpid(), signal.SIGKILL)
        steps.append(statement)

    def traced(*arguments):
        db = connect(*arguments)
        db.set_trace_callback(trace)
        return db

    database.connect = backups.connect = traced
    with database.open_to_write(context.home):
        pass
    say(str(len(steps)))


if __name__ == "__main__":
    {"killable": killable, "writer": writer, "torn": torn, "migrate": migrate}[sys.argv[1]](
        *sys.argv[2:]
    )
