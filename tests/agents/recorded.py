"""What the tests of several agents ask of a session."""

import json

import pytest

from edgar.base.errors import EdgarError
from edgar.transcript.history import sent_to_model
from edgar.usecases.sessions.browsing import open_session, rewound_messages
from edgar.usecases.sessions.trashing import plan_trash
from tests.transcripts import history


def blocks(context, name, kind):
    return [b for message in history(context, name) for b in message.blocks if b.kind == kind]


def rewound_prompts(context, name):
    branches = rewound_messages(context, open_session(context, name).history).values()
    return [m.said for refs in branches for ref in refs if (m := ref.load()).opens_turn]


def sent(context, name):
    """The first block of each message that the model still gets."""
    return [ref.load().blocks[0].text for ref in sent_to_model(history(context, name).refs)]


def changes(cli, name):
    found = cli("changes", name, "--json").stdout
    return [(c["path"], c["turn"], c["added"], c["removed"]) for c in json.loads(found)]


def refuses_trash(context, name, remedy):
    with pytest.raises(EdgarError) as refusal:
        plan_trash(context, [name])
    return remedy in refusal.value.remedy
