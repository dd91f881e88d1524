"""Learning with no model, on invented prompts."""

import pytest

from edgar.memory.learning.finding import Known, find
from edgar.memory.learning.typed import Typed

LINTER = (
    "add a coupon field to the cart, and make sure to run the linter on the templates",
    "The invoice total is off by one. remember to run the lintre over all templates pls",
)


def sessions(*texts):
    return [Typed(text, f"session {number}", 1) for number, text in enumerate(texts)]


def proposed(*texts, known=()):
    return [proposal.text for proposal in find(sessions(*texts), [], known)]


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("ugh, never squash merges, and then get on with the cart", "Never squash merges"),
        (
            "fix the cart; please dont rename columns - it breaks the reports",
            "Don't rename columns",
        ),
        ("and sign the tags, always", "Always sign the tags"),
        ("in general we want to keep handlers thin", "Keep handlers thin"),
        ("add to CLAUDE.md that prices must be in cents", "Prices must be in cents"),
        ("write a rule saying to always pin images", "Always pin images"),
        ("no damn emojis!", "No emojis"),
        ("@cart.py is fine now. Never edit vendored code @NOTES.md", "Never edit vendored code"),
        ("> I will mock it\nnever mock clocks\n> Done", "Never mock clocks"),
    ],
)
def test_a_stated_rule_is_cut_out_of_its_prompt(prompt, fact):
    assert proposed(prompt) == [fact]


@pytest.mark.parametrize(
    "prompt",
    [
        "no errors!",
        "don't rename the column",
        "should we never squash merges?",
        "Do it\n\n## Steps\n\nAlways run the migrations first.",
        "**Risk**\nNever store tokens in cookies.",
        "got some feedback:\nNever store tokens in cookies.",
        "❯ make lint\nNever use bare excepts\n✗ 1 problem",
        "The loadCart helper swallows the failure that read_prices raises, so the caller goes on "
        "with an empty basket and the order is placed at no charge. Never catch exceptions without "
        "logging, since the cause is otherwise lost.",
    ],
)
def test_tasks_and_pasted_text_are_not_proposed_however_often_they_come(prompt):
    assert proposed(prompt) == []
    if "column" not in prompt and "errors" not in prompt:
        assert proposed(prompt, prompt, prompt) == []


def test_a_habit_is_found_in_other_words_and_quotes_each_session():
    assert proposed(LINTER[0]) == []
    [habit] = find(sessions(*LINTER), [], [])
    assert habit.text == "Run the linter on the templates"
    assert [quote.evidence.quote for quote in habit.evidence] == [
        LINTER[0],
        "remember to run the lintre over all templates pls",
    ]


def test_a_reproach_counts_but_is_never_the_wording():
    reproaches = "you edited the generated client again", "why did you modify the generated client?"
    assert proposed(*reproaches) == []
    assert proposed(*reproaches, "dont touch the generated client") == [
        "Don't touch the generated client"
    ]


def test_an_order_added_to_other_work_needs_four_sessions():
    work = "rename the cart", "fix the tax rate", "speed up the search", "drop the old banner"
    prompts = [f"{task}, and update the release notes" for task in work]
    assert proposed(*prompts[:3]) == []
    assert proposed(*prompts) == ["Update the release notes"]


@pytest.mark.parametrize(
    "prompt",
    ["run the tests", "look at ticket 12, commit and push", "ok so, create a release note"],
)
def test_everyday_work_is_no_habit(prompt):
    assert proposed(*[prompt] * 8) == []


def test_opposite_requests_are_not_one_habit():
    assert proposed("make sure to squash the fixups", "don't squash the fixups") == []


def test_a_long_prompt_that_was_sent_again_is_no_habit():
    prompt = f"the totals on the second page of the invoice are off. {LINTER[0]}"
    assert proposed(prompt, prompt) == []


def test_a_changed_value_is_proposed_against_what_is_known():
    known = [Known("Use yarn to install frontend packages")]
    assert proposed("Always use yarn to install frontend packages", known=known) == []
    assert len(proposed("Always use bun to install frontend packages", known=known)) == 1
