"""What holds for any conversation."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edgar.base.context import Context
from edgar.base.text import printable
from edgar.usecases.sessions.adopting import adopt_file
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.library import library_of, update_index
from edgar.usecases.sessions.sharing import save_session
from tests.transcripts import JSONL_AGENTS, Transcript, conversation, history, snippets

quick = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
WORDS = ["cart", "carts", "税込", "é", "\n", "\u2028", '"', "\\", "<b>", "😀", "[/"]
text = st.lists(st.sampled_from(WORDS), max_size=4).map(lambda words: " ".join(["so", *words]))
steps = st.lists(
    st.tuples(st.sampled_from(["prompt", "reply", "tool", "cut", "rewind"]), text), max_size=14
)


@contextmanager
def fresh_home():
    with tempfile.TemporaryDirectory() as folder:
        with mock.patch.dict(os.environ, HOME=folder, USERPROFILE=folder):
            context = Context(Path(folder, "edgar"), Path(folder, "shop"))
            yield context
        library_of(context).index.close()


def play(agent, script):
    transcript, turns = Transcript(agent).turns("start"), 0
    for step, words in script:
        if step == "rewind" and turns:
            transcript.rewind().prompt(words)
        elif step in ("tool", "cut"):
            transcript.tool({"command": words}, words if step == "tool" else None)
        elif step == "reply":
            transcript.reply(words)
        else:
            transcript.reply("well").prompt(words)
            turns += 1
    return transcript.reply("end")


@quick
@given(st.sampled_from(JSONL_AGENTS), steps, st.integers(0, 20))
def test_fork_save_and_adopt_keep_the_conversation(agent, script, choice):
    with fresh_home() as context:
        transcript = play(agent, script)
        turn = choice % history(context, transcript.id).turns + 1
        wanted = conversation(context, f"{transcript.id}@{turn}")
        fork = fork_session(context, f"{transcript.id}@{turn}")
        transcript.rewind().turns("afterwards")
        assert conversation(context, fork.id) == wanted
        adopted = conversation(
            context, adopt_file(context, str(save_session(context, fork.id).path)).id
        )
        assert adopted == wanted


@quick
@given(st.sampled_from(JSONL_AGENTS), steps, st.lists(st.floats(0, 1), max_size=6))
def test_indexing_in_pieces_equals_indexing_at_once(agent, script, cuts):
    def indexed(context, rebuild):
        sessions = update_index(context, rebuild=rebuild)
        rows = [{**vars(session), "number": 0} for session in sessions]
        documents = library_of(context).index.rows(
            "SELECT position, turn, chain, text FROM documents"
        )
        return rows, documents, [snippets(context, word) for word in ("cart", "税", "art")]

    with fresh_home() as context:
        transcript = play(agent, script)
        data, done = transcript.path.read_bytes(), 0
        transcript.path.write_bytes(b"")
        for end in (*sorted(int(cut * len(data)) for cut in cuts), len(data)):
            transcript.raw(data[done:end])
            update_index(context)
            done = end
        assert indexed(context, False) == indexed(context, True)


@settings(quick, max_examples=500)
@given(st.text(st.sampled_from("\x1b\x9b\x9d\x07[]\\?;0Pam \n\r\x00\u202e")))
def test_no_control_character_survives(text):
    assert all(character.isprintable() or character == "\n" for character in printable(text))
