import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgar.memory.similarity import NEAR, relatedness, terms
from edgar.usecases.memory.adding import add
from tests.similarity.pairs import pairs, rates


def is_near(a, b):
    return relatedness(a, b) >= NEAR


@pytest.mark.parametrize("name", ["tuning", "held_out", "unseen"])
def test_most_related_pairs_are_flagged_and_few_others(name):
    related, unrelated = rates(name, is_near)
    assert related >= 0.55
    assert unrelated <= 0.2


def test_near_facts_share_a_term_and_order_does_not_matter():
    for _, a, b in pairs("tuning"):
        assert is_near(a, b) == is_near(b, a)
        assert not is_near(a, b) or set(terms(a)) & set(terms(b))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("use tabs", "use spaces"),
        ("Deploy on Fridays", "Never deploy on Fridays"),
        ("The server listens on port 3000", "The server listens on port 4000"),
        ("缩进使用制表符", "缩进使用空格"),
    ],
)
def test_the_gate_holds_a_contradiction(context, old, new):
    first = add(context, old).fact
    second = add(context, new).fact
    assert (second.status, second.replaces) == ("pending", (first.id,))


@pytest.mark.parametrize(
    "series",
    [
        "Fact number {0}",
        "fact {0}",
        "Service {0} listens on port 80{0}",
        "Writer 2 noted item {0}",
        "The service svc{0} is owned by team{0}",
        "Module {0} stores its data in table t{0}",
        "Remember that widget {0} weighs {0}0 grams",
    ],
)
def test_a_series_of_subjects_is_not_held(series):
    assert not is_near(series.format(11), series.format(12))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.text())
def test_any_text_gets_a_score(a, b):
    assert 0 <= relatedness(a, b) <= 1
