"""The shape that instruction files give a fact: labels in front, and code among the prose."""

import re

_CODE = r"`+([^`]+)`+"
#: A colon or a dash ends a label, unless it stands in code or in brackets.
_JOINT = re.compile(rf"{_CODE}|\([^()]*\)|(?P<colon>:[*_]*\s+|：)|(?P<dash>\s+(?:--?|[–—])\s+)")
#: Code, bold text, or one word.
_NAME = re.compile(r"`[^`]+`|\*\*[^*]+\*\*|\S+")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")
_BOLD_PATH = re.compile(r"\*\*([^\s*`/]*/[^\s*`:]*)\*\*")


def parts(text: str) -> list[str]:
    """The labels, then what is said under them: "Setup: `make` - builds it" has three parts."""
    text = _BOLD_PATH.sub(r"`\1`", _LINK.sub(r"\1", text))
    found = []
    start = 0
    for joint in _JOINT.finditer(text):
        part = text[start : joint.start()].strip()
        # Behind a clause, a dash only adds a remark.
        if joint["colon"] or (joint["dash"] and _NAME.fullmatch(part)):
            found.append(part)
            start = joint.end()
    return [part for part in (*found, text[start:].strip()) if part] or [text]


def code_in(text: str) -> set[str]:
    return {" ".join(code.casefold().split()) for code in re.findall(_CODE, text)}


def program_of(text: str) -> str:
    """The first word of a text that is one command and nothing else, or else ""."""
    command = re.fullmatch(rf"{_CODE}\.?", text)
    return command[1].strip().partition(" ")[0] if command else ""


def prose_of(text: str) -> str:
    return re.sub(_CODE, " ", text)
