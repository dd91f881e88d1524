"""Model-written secrets and look-alikes. `<a12>` is filled at random, so no secret is stored."""

import re
import string
from pathlib import Path

HERE = Path(__file__).parent
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "s": string.ascii_letters + string.digits + "-_",
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + "234567",
    "l": string.ascii_lowercase,
    "d": string.digits,
    "p": string.ascii_letters + string.digits * 2 + "!@#%^*",
}


def fill(template, rng):
    """Return the text, and the random parts in it."""
    parts = []

    def draw(field):
        while True:
            part = "".join(rng.choices(ALPHABETS[field[1]], k=int(field[2])))
            # A password policy would ask for a digit too.
            if field[1] not in "ap" or len(part) < 8 or re.search(r"\d", part):
                parts.append(part)
                return part

    return re.sub(r"<([abshuldp])(\d+)>", draw, template), parts


def leaks(parts, redacted):
    """Whether half of the longest random part, or more, is still there."""
    secret = max(parts, key=len)
    half = max(4, len(secret) // 2)
    return secret[:half] in redacted or secret[-half:] in redacted


def lines(path):
    """One case a line, in which ⏎ stands for a line break."""
    return [line.replace("⏎", "\n") for line in path.read_text("utf-8").splitlines()]


SECRETS = lines(HERE / "secrets.txt")
LOOK_ALIKES = lines(HERE / "look_alikes.txt")
