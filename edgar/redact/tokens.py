"""Finding tokens by their own form. Only long runs of letters and digits are looked at."""

from __future__ import annotations

from functools import cache

from edgar.redact import values
from edgar.redact.spans import Span, compiled
from edgar.redact.vendors import SHAPES, VENDORS

_RUN = b"x" * 16
_IN_RUN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_LOWER = _IN_RUN[:26]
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
    marks = data.translate(_MARKS)
    spans = []
    done = 0
    while (start := marks.find(_RUN, done)) >= 0:
        end = marks.find(32, start)
        end = len(marks) if end < 0 else end
        if _is_plain(data[start:end]):
            span = _token_at(text, start)
        else:
            span = _token_around(text, max(done, start - _REACH), start, end)
        if span:
            spans.append(span)
            end = max(end, span[1])
        elif text.startswith(("+", "/"), end) and (blob := compiled(_BLOB).match(text, start)):
            end = max(end, blob.end())  # In an image, any prefix turns up by chance.
        done = end
    return spans


def _is_plain(run: bytes) -> bool:
    """A name in code, such as `read_all_the_lines`: by far the commonest long run."""
    letters = run.translate(None, b"_-")
    if not letters.isalpha():
        return not letters
    return (
        letters.islower()
        or letters.isupper()
        or len(letters.translate(None, _LOWER)) * 4 < len(run)
    )


@cache
def _by_first_letters() -> dict[str, list[tuple[str, str, str]]]:
    rows = [
        (prefix, kind, rest) for kind, prefixes, rest, _ in VENDORS for prefix in prefixes.split()
    ]
    table: dict[str, list[tuple[str, str, str]]] = {}
    for row in sorted(rows, key=lambda row: -len(row[0])):
        table.setdefault(row[0][:2], []).append(row)
    return table


def _token_at(text: str, start: int) -> Span | None:
    for prefix, kind, rest in _by_first_letters().get(text[start : start + 2], ()):
        if text.startswith(prefix, start) and (
            body := compiled(rest).match(text, start + len(prefix))
        ):
            judged = body[0][: values.JUDGED_LENGTH]
            if not _is_made_up(judged):
                return start, body.end(), kind
    return None


def _is_made_up(body: str) -> bool:
    """`sk-your-key-goes-here`, `ghp_xxxx…` and `sk-learn-compatible-models`."""
    if compiled(r"(?i:x{8}|your[_-])|^[0_-]+$").search(body):
        return True
    has_long_piece = compiled(r"[A-Za-z\d]{16}|\d{9}").search(body)
    return not has_long_piece and values.is_wordy(body)


def _token_around(text: str, earliest: int, start: int, end: int) -> Span | None:
    words = compiled(_START).finditer(text, earliest, min(end, start + 80))
    for _, word in zip(range(_MOST_STARTS), words, strict=False):
        if (span := _token_at(text, word.end())) and span[1] > start:
            return span
    if (
        text.startswith((".", "~"), end)
        or text[start - 1 : start] in (":", "~")
        or "-us" in text[end - 5 : end]
    ):
        for kind, pattern, _ in SHAPES:
            if shape := compiled(pattern).search(text, earliest, min(end, start + 80) + 60):
                return *shape.span(), kind
    return _token_introduced(text, start)


def _token_introduced(text: str, start: int) -> Span | None:
    """A random string that closely follows a word such as "token" or "login"."""
    before = text[max(0, start - 60) : start]
    if not (introduction := compiled(_INTRODUCTION).search(before)):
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
    return *whole.span(), "named secret"
