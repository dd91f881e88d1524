import pytest

from tests.blame.repository import SHIPPING, append, author_of_total, start_repository
from tests.transcripts import Transcript


@pytest.mark.parametrize("size", [(80, 24), (160, 40)])
async def test_the_gutter_opens_the_turn_that_wrote_the_line(browse, size):
    start_repository()
    first = author_of_total()
    first.turns(*map(str, range(30)))
    second = append(Transcript("codex").prompt("Add [bold]shipping"), SHIPPING)
    async with browse(size=size) as user:
        await user.enter("/blame cart.py:7")
        await user.cursor_on("zone = ZONES.get")
        await user.shows(f"{first.id[:8]}@2", f"{second.id[:8]}@1", "Add [bold]shipping")
        await user.press("g", "enter")
        await user.shows("No known session wrote this line")
        await user.press("]")
        await user.cursor_on("def total")
        await user.press("enter")
        await user.hides("open the turn")
        await user.shows("❯ Add a total")
        await user.enter("/blame gone.py")
        await user.shows("There is no file `gone.py`")
