"""Take the README's screenshot from the demo: `python docs/screenshot.py`."""

import asyncio
import re
from pathlib import Path

from edgar.demo import demo_context
from edgar.tui.app import Browser


async def main():
    with demo_context() as context:
        browser = Browser(context, demo=True)
        async with browser.run_test(size=(134, 33)) as pilot:
            await pilot.press("enter", "o", "g", "j", "enter", *"j" * 7)
            await browser.key_queue.idle()
            await pilot.pause(1)
            picture = browser.export_screenshot(title="edgar")
    # The fonts would be fetched from the network.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    Path(__file__).with_name("screenshot.svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
