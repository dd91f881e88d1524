"""The list's headings, grouped hits, and finding within a session."""

from pathlib import Path

from tests.transcripts import Transcript
from tests.tui.driver import covers


@covers("find")
async def test_text_is_found_in_the_open_session_and_its_tool_output(browse):
    transcript = Transcript().prompt("go").tool({"command": "make"}, "first E[42] failure")
    transcript.turns(*map(str, range(30))).reply("then e[42] again")
    async with browse(transcript.id) as browser:
        await browser.press("F", *"e[42]", "enter")
        await browser.shows("first E[42] failure")
        await browser.press("n")
        await browser.shows("then e[42] again")
        await browser.press("N")
        await browser.shows("first E[42] failure")
        await browser.press("F", *"zebra", "enter")
        await browser.shows("Nothing in this transcript matches.")


async def test_the_list_shows_the_day_branch_change_and_state(browse):
    arguments = {"file_path": str(Path.cwd() / "a.py"), "content": "one\ntwo\n"}
    transcript = Transcript(branch="feature/round-refunds").prompt("Mend the cart")
    transcript.tool(arguments, "done", name="Write").tool({"command": "make"})
    async with browse() as browser:
        await browser.shows("day ", "round-refunds", "+2 -0", "interrupted")
        await browser.cursor_on("Mend the cart")


async def test_hits_stand_under_their_session_and_a_wrong_filter_or_command_is_named(browse):
    Transcript().prompt("Tune it").reply("cache one").reply("cache two")
    async with browse() as browser:
        await browser.press("s", *"cache")
        await browser.shows("2 hits · claude")
        await browser.press("down")
        await browser.cursor_on("cache two")
        await browser.press(*" untill:3d")
        await browser.shows("`untill:` is an unknown filter")
        await browser.press("escape", "escape")
        await browser.enter("/serch")
        await browser.shows("Did you mean `/search`?")
