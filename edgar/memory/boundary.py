"""What may be handed in on the way to a fact: prose, and quotes of what a person typed."""

import re
from typing import NamedTuple, Protocol

from edgar.base.errors import EdgarError, UsageError
from edgar.base.text import one_line, printable
from edgar.memory.globs import LONGEST_GLOB, MOST_GLOBS
from edgar.memory.model import (
    KINDS,
    LONG_KINDS,
    MAX_CHARACTERS,
    MAX_LONG_CHARACTERS,
    MAX_TOPIC_CHARACTERS,
    Evidence,
)
from edgar.redact import redact

#: Characters that a model reads but a reviewer cannot see. Joiners stay where a script or an
#: emoji needs them. The first group matches a flag emoji, whose tag characters stay.
_INVISIBLE = (
    r"(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)"
    r"|[\xad\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]"
    r"|(?<![^\x00-\x7f])[\u200c-\u200f]+(?![^\x00-\x7f])"
    r"|(?<![^\s!-/:-~])(?<![#*])[\ufe00-\ufe0f\U000e0100-\U000e01ef]+"
    r"|(?<=[\ufe00-\ufe0f\U000e0100-\U000e01ef])[\ufe00-\ufe0f\U000e0100-\U000e01ef]+"
)


class Block(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def text(self) -> str: ...


class Quote:
    """Evidence for a fact. It can only be made from a `typed` block that holds the words."""

    __slots__ = ("evidence",)

    def __init__(
        self, block: Block, session: str, turn: int, words: str | None = None, agent: str = ""
    ) -> None:
        if block.kind != "typed":
            raise EdgarError(
                f"Only what a person typed can be evidence, and this is a `{block.kind}` block.",
                "Choose one of their prompts.",
            )
        if words is not None and not (words.strip() and words in block.text):
            raise EdgarError("The quote is not in that prompt.", "Quote it word for word.")
        quote = clean(block.text if words is None else words)[:MAX_CHARACTERS]
        self.evidence = Evidence(quote, one_line(session), turn, one_line(agent))


class Proposal(NamedTuple):
    """An addition; with `replaces`, a replacement; with several of those, a merge."""

    text: str
    #: None takes the kind of the fact that it replaces, else "fact".
    kind: str | None = None
    #: A global fact, and not one of this project.
    everywhere: bool = False
    source: str | None = None
    evidence: tuple[Quote, ...] = ()
    replaces: tuple[int, ...] = ()
    #: `PATH` or `PATH:LINES`, inside the project.
    cites: tuple[str, ...] = ()
    #: These four are those of `Fact`. What is left out comes from the fact that it replaces.
    topic: str = ""
    paths: tuple[str, ...] = ()
    position: float | None = None
    anchor: str = ""


class Removal(NamedTuple):
    """A request that an active fact be forgotten."""

    fact: int
    reason: str = ""
    source: str | None = None
    evidence: tuple[Quote, ...] = ()


def evidence_of(quotes: tuple[Quote, ...]) -> list[Evidence]:
    if not all(type(quote) is Quote for quote in quotes):
        raise TypeError("evidence must be Quote objects, made from typed blocks")
    return [quote.evidence for quote in quotes]


def clean(text: str) -> str:
    """Text as it is stored: nothing invisible or for a terminal, no ragged ends, no secrets."""
    if not text.isascii():
        text = re.sub(_INVISIBLE, r"\1", text)
    lines = printable(text.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
    return redact("\n".join(line.rstrip() for line in lines).strip())


def fact_text(text: str, kind: str) -> str:
    """Clean a fact's text, or refuse it."""
    if not isinstance(text, str):
        raise UsageError(f"A fact is text, not a {type(text).__name__}.", "Pass a string.")
    check_kind(kind)
    most = MAX_LONG_CHARACTERS if kind in LONG_KINDS else MAX_CHARACTERS
    # A secret that is about to be removed may be long, but nothing huge is worth cleaning.
    cleaned = clean(text) if len(text) <= 2 * MAX_LONG_CHARACTERS else text
    if len(cleaned) > most:
        other = "" if kind in LONG_KINDS else ", or use the kind `summary`"
        raise EdgarError(
            f"That is {len(cleaned):,} characters, and the limit for the kind `{kind}` is "
            f"{most:,}.",
            f"Shorten or split it{other}.",
        )
    if not cleaned:
        raise UsageError("The fact is empty.", "Say what to remember.")
    return cleaned


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise UsageError(f"`{kind}` is not a kind.", f"They are: {', '.join(KINDS)}.")


def topic_name(topic: str) -> str:
    return one_line(clean(topic[: 10 * MAX_TOPIC_CHARACTERS]), MAX_TOPIC_CHARACTERS)


def path_globs(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Clean patterns of paths, or refuse them."""
    if len(globs) > MOST_GLOBS or any(len(glob) > LONGEST_GLOB for glob in globs):
        cause = f"A fact can have {MOST_GLOBS} path patterns of {LONGEST_GLOB} characters each."
        raise UsageError(cause, "Use fewer, or shorter ones.")
    cleaned = [one_line(clean(glob)).replace("\\", "/") for glob in globs]
    for glob in cleaned:
        if not glob.strip("./") or ".." in glob.split("/"):
            cause = f"`{glob}` is not a pattern for files inside the project."
            raise UsageError(cause, "Give one such as `src/api/**/*.ts`.")
    # A leading `./` ties a pattern to the project's root, as a leading `/` does.
    return tuple(dict.fromkeys(glob[1:] if glob.startswith("./") else glob for glob in cleaned))


def source_name(source: str | None) -> str | None:
    return one_line(redact(source), 500) if source else None
