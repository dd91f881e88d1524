"""These download the model once per run. They are skipped without the `semantic` extra."""

import os
from importlib.util import find_spec

import pytest

from edgar.base.context import Context
from edgar.base.retrievers import retrieve
from edgar.memory import gate, semantic
from edgar.memory.boundary import Proposal
from edgar.memory.operation import changing
from edgar.memory.similarity import NEAR, relatedness
from edgar.usecases.memory.adding import add
from tests.similarity.pairs import rates

# Not imported here, since edgar must turn its telemetry off first.
pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the semantic extra")

# Read at import, before each test's environment is cleared.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_"))
    or name.upper().endswith(("_CA_BUNDLE", "_PROXY"))
}


@pytest.fixture(scope="module")
def semantic_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("semantic")
    (folder / "config.toml").write_text("semantic = true\n")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {**NETWORK, "HF_HOME": str(folder / "hub")}.items():
            patch.setenv(name, value)
        semantic.prepare(Context(folder))
    return folder


@pytest.fixture
def context(semantic_home, home):
    return Context(semantic_home)


DOCUMENTS = [
    ("cars", "My automobile would not start this morning"),
    ("food", "The soup needs more salt"),
    ("kana", "今日は晴れです"),
]


def test_a_query_finds_what_shares_no_word_with_it(context):
    scores = retrieve(context, "car trouble", DOCUMENTS, 5)
    assert max(scores, key=scores.get) == "cars"
    assert "kana" not in scores
    assert retrieve(context, "car trouble", DOCUMENTS, 5) == scores


def test_a_command_leaves_nothing_outside_edgars_home(cli, home, semantic_home):
    before = set(home.iterdir())
    cli("--home", semantic_home, "memory", "add", "My automobile is red")
    assert cli.json("--home", semantic_home, "memory", "recall", "car")
    assert set(home.iterdir()) == before


def test_the_cache_holds_no_text_and_may_be_damaged(context):
    scores = retrieve(context, "car trouble", DOCUMENTS, 5)
    [cache] = context.home.cache.rglob("vectors-*.db")
    assert b"automobile" not in cache.read_bytes()
    cache.write_bytes(b"not a database" * 100)
    assert retrieve(context, "car trouble", DOCUMENTS, 5) == scores


def test_later_calls_embed_what_one_call_left(context, monkeypatch):
    monkeypatch.setattr(semantic, "MOST_NEW_CHARACTERS", 1)
    documents = [("new", "a red bicycle"), ("old", "a blue bicycle")]
    assert set(retrieve(context, "bike", documents, 5)) == {"new"}
    assert set(retrieve(context, "bike", documents, 5)) == {"new", "old"}


def test_the_gate_holds_a_paraphrase_that_words_miss(context):
    old, new = "Customers may cancel an order", "Buyers can call off a purchase order"
    assert relatedness(old, new) < NEAR
    first = add(context, old).fact
    assert add(context, new).fact.replaces == (first.id,)


@pytest.mark.parametrize("name", ["tuning", "unseen"])
def test_more_related_pairs_are_flagged(context, name):
    def is_near(a, b):
        return relatedness(a, b, retrieve(context, a, [("b", b)], 1).get("b", 0)) >= NEAR

    related, unrelated = rates(name, is_near)
    assert related >= 0.8
    assert unrelated <= 0.2


def test_a_batch_is_compared_with_its_own_earlier_facts(context):
    old, new = "Guests may book a room", "Visitors can reserve a hotel room"
    assert relatedness(old, new) < NEAR
    with changing(context, "add") as operation:
        first, second = (gate.admit(operation, Proposal(text)).fact for text in (old, new))
    assert second.replaces == (first.id,)
