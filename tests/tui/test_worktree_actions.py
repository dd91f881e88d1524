import pytest

from tests.blame.repository import BASE, append, start_repository
from tests.transcripts import Transcript
from tests.tui.driver import covers


@pytest.fixture
def session():
    start_repository()
    session = append(Transcript().prompt("Add one"), "one = 1\n")
    session.tool({"command": "touch [made].txt b.txt"}, "").reply("Done")
    return append(session.prompt("Add two"), "two = 2\n").reply("Done")


@covers("fork_files")
async def test_a_fork_with_files_takes_the_cursors_turn(browse, home, session):
    async with browse(f"{session.id}@1") as browser:
        await browser.press("W")
        await browser.shows("Fork turn 1 with its files")
        await browser.press("enter")
        await browser.shows("2 changed files: 0 exact", "uncertain  b.txt: a shell command")
        await browser.press("escape")
        await browser.shows("r continues it in")
    assert (home / "shop-turn-1/cart.py").read_text() == BASE + "one = 1\n"


async def test_escape_makes_nothing_and_a_folder_in_use_is_not_suggested(browse, home, session):
    (home / "shop-turn-2").mkdir()
    async with browse() as browser:
        await browser.press("W")
        await browser.shows("~/shop-turn-2-2")
        await browser.press("escape")
        await browser.hides("with its files")
    assert not (home / "shop/.git/worktrees").exists()


async def test_without_a_repository_it_says_so_before_it_asks(browse, home):
    (home / "plain").mkdir()
    Transcript(cwd=home / "plain").turns("one")
    async with browse() as browser:
        await browser.press("W")
        await browser.shows("Fork it without")
