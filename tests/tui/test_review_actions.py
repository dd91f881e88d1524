"""The actions of the Review view."""

from edgar.usecases.memory.adding import add, propose
from edgar.usecases.memory.finding import list_facts
from tests.tui.driver import covers


def statuses(context):
    return [fact.status for fact in list_facts(context, ["all"])]


@covers("both")
async def test_both_keeps_the_old_fact_too(browse, context):
    add(context, "The API listens on port 8000")
    propose(context, "The API listens on port 9000")
    propose(context, "Cats purr")
    async with browse() as browser:
        await browser.press("3", "b", "b")
        await browser.shows("not two to keep")
    assert statuses(context) == ["active", "active", "pending"]


@covers("reject_all")
async def test_all_are_rejected_only_after_a_yes(browse, context):
    for text in ("Cats purr", "Logs go to Loki"):
        propose(context, text)
    async with browse() as browser:
        await browser.press("3", "N", "enter")
        assert statuses(context) == ["pending", "pending"]
        await browser.press("N", "y")
        await browser.shows("u takes that back")
    assert statuses(context) == ["rejected", "rejected"]


async def test_the_palette_never_answers_for_a_fact_that_was_not_seen(browse, context):
    propose(context, "Cats purr")
    async with browse() as browser:
        await browser.from_palette("keep the fact, or")
        await browser.shows("Here, y does that")
    assert statuses(context) == ["pending"]
