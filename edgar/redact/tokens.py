"""Finding tokens by their own form. Only long runs of letters and digits are looked at."""

from functools import cache
from itertools import islice
from typing import NamedTuple

from edgar.redact import values
from edgar.redact.spans import Span, compiled
from edgar.redact.vendors import SHAPES, VENDORS

_RUN = b"x" * 16
_IN_RUN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_LOWER = _IN_RUN[:26]
#: Turns each character of a run into `x`, so that one `find` reaches the next long run.
_MARKS = bytes(ord("x") if byte in _IN_RUN else ord(" ") for byte in range(256))

#: How far before its long run a token may start, as `ya29.` does.
_REACH = 24
#: A word's start, also after an escape: `\n`, `\u003d`, `%20` or a colour.
_START = r"(?:\\[nrt]|\\u00\w\w|%[\dA-F]{2}|\[[\d;]{1,12}m|/bot|(?<![A-Za-z\d]))(?=[A-Za-z\d])"
_MOST_STARTS = 20
_BLOB = r"[A-Za-z\d+/]{200,}+"
_INTRODUCTION = (
    r"(?:(?P<scheme>\b[Bb]earer |\bBasic )|(?i:token|secret|password|credentials?|api.?key|login)"
    r"""\b[A-Za-z \t'"`*|:(),-]{0,40}[ \t\n'"`(]\n?)(?P<begun>[\w+/.]{0,15})$"""
)
_NO_SECRET = (
    r"(?i)(?<![a-z])(?:id|hash|digest|sha\d*|commit|public|page|cursor|session|request|file|"
    r"(?:req|msg|toolu|call|user|cus|price|pk)(?=_))(?![a-z])|(?-i:Id|Page)"
)


def find_tokens(text: str, data: bytes) -> list[Span]:
    """`data` is the text with one byte for each character."""
    marks = data.translate(_MARKS)
    spans = []
    done = 0
    while (start := marks.find(_RUN, done)) >= 0:
        end = marks.find(ord(" "), start)
        end = len(marks) if end < 0 else end
        if _is_plain(data[start:end]):
            span = _token_at(text, start)
        else:
            span = _token_around(text, max(done, start - _REACH), start, end)
        if span:
            spans.append(span)
            end = max(end, span.end)
        elif text.startswith(("+", "/"), end):
            # Skip long base64, such as an image: any prefix turns up in it by chance.
            blob = compiled(_BLOB).match(text, start)
            end = max(end, blob.end()) if blob else end
        done = end
    return spans


def _is_plain(run: bytes) -> bool:
    """Whether it is a name in code, such as `read_all_the_lines`. Most long runs are."""
    letters = run.translate(None, b"_-")
    if not letters.isalpha():
        return not letters
    return (
        letters.islower()
        or letters.isupper()
        or len(letters.translate(None, _LOWER)) * 4 < len(run)
    )


class _Prefix(NamedTuple):
    text: str
    kind: str
    #: The pattern of what follows the prefix.
    rest: str


@cache
def _prefixes_by_start() -> dict[str, list[_Prefix]]:
    """Group the vendors' prefixes by their first two characters, longest first."""
    prefixes = [
        _Prefix(text, kind, rest) for kind, texts, rest, _ in VENDORS for text in texts.split()
    ]
    table: dict[str, list[_Prefix]] = {}
    for prefix in sorted(prefixes, key=lambda prefix: -len(prefix.text)):
        table.setdefault(prefix.text[:2], []).append(prefix)
    return table


def _token_at(text: str, start: int) -> Span | None:
    for prefix in _prefixes_by_start().get(text[start : start + 2], ()):
        if not text.startswith(prefix.text, start):
            continue
        body = compiled(prefix.rest).match(text, start + len(prefix.text))
        if body and not _is_made_up(body[0][: values.JUDGED_LENGTH]):
            return Span(start, body.end(), prefix.kind)
    return None


def _is_made_up(body: str) -> bool:
    """Whether it is a placeholder or a phrase, as in `ghp_xxxx…` or `sk-learn-models`."""
    if compiled(r"(?i:x{8}|your[_-])|^[0_-]+$").search(body):
        return True
    has_long_piece = compiled(r"[A-Za-z\d]{16}|\d{9}").search(body)
    return not has_long_piece and values.is_wordy(body)


def _token_around(text: str, earliest: int, start: int, end: int) -> Span | None:
    words = compiled(_START).finditer(text, earliest, min(end, start + 80))
    for word in islice(words, _MOST_STARTS):
        span = _token_at(text, word.end())
        if span and span.end > start:
            return span
    # Each of the tokens without a prefix has one of these marks next to its long run.
    if (
        text.startswith((".", "~"), end)
        or text[start - 1 : start] in (":", "~")
        or "-us" in text[end - 5 : end]
    ):
        for kind, pattern, _ in SHAPES:
            shape = compiled(pattern).search(text, earliest, min(end, start + 80) + 60)
            if shape:
                return Span(*shape.span(), kind)
    return _token_introduced(text, start)


def _token_introduced(text: str, start: int) -> Span | None:
    """A random string that closely follows a word such as "token" or "login"."""
    before = text[max(0, start - 60) : start]
    introduction = compiled(_INTRODUCTION).search(before)
    if not introduction:
        return None
    start -= len(introduction["begun"])
    whole = compiled(r"[\w+/=~.|%-]*[\w=]").match(text, start)
    value = whole[0][: values.JUDGED_LENGTH] if whole else ""
    if not whole or not values.looks_random(value, 20) or values.stands_in(value):
        return None
    if not introduction["scheme"] and (
        values.is_digest(value)
        or not values.has_digit(value)
        or compiled(_NO_SECRET).search(before + value[:12])
    ):
        return None
    return Span(*whole.span(), "named secret")
