"""Values that are given a telling name, in settings, code, headers, queries and flags."""

from __future__ import annotations

import re

from edgar.redact import names, values
from edgar.redact.apart import find_apart
from edgar.redact.spans import Span, compiled

#: Every telling name holds one of these.
_CUES = ("pass", "secret", "token", "key", "auth", "pw", "cred", "salt", "psk", "_pat")

_QUOTE = r"""(?:\\{0,7}["'`]|[“”‘’]|&quot;)"""
#: Tools colour names and values in their output.
_COLOURS = r"(?:(?:\x1b|\\u001[bB])\[[\d;]{0,20}m){0,3}+"
_TYPE = r":[ ]?[\w&\[\]|.?' ]{1,30}"
#: What may stand between a name and its value, each with an example.
JOINTS = {
    rf"{_QUOTE}?\]?\**[ \t]{{0,40}}(?:{_TYPE}[ ]=|:=|=>|\?=|===?|:-|[:=：](?!:))"
    r"\**(?:[ \t]*[|>]-?\r?\n)?": 'db_password: str = "<p12>"',
    rf"{_QUOTE}?,?\s{{1,40}}{_QUOTE}?[vV]alue{_QUOTE}?[ ]?[:=]": "- name: API_KEY\n  value: <a32>",
    rf"{_QUOTE},(?=[ ]?{_QUOTE}[^\n,]{{1,200}}\))": "define('DB_PASSWORD', '<p12>');",
    rf"\((?={_QUOTE})": 'client.setPassword("<p12>")',
    rf"{_QUOTE}?>(?=[^<\n]{{1,200}}</)": "<password><a12></password>",
    r"[*`]{0,2}[ ]{1,40}\|(?=[ ]{1,40}[^\s|]{1,200}[ ]{0,40}\|[ ]*(?:$|\n))": "| pwd | <a12> |",
    r"\[\d{0,4}\][ ]?=": 'char password[] = "<a12>";',
    r'"[ ]\{\s[^{}]{0,200}?\bdefault[ ]{1,20}=': 'variable "db_password" {\n  default = "<a12>"',
    r"%3[Dd]": "next=%2Fin%3Ftoken%3D<a24>%26page%3D2",
    r"[ ]string[ ]=": 'var apiKey string = "<a32>"',
    r"[ \t](?![ \t]*[-=:])": "deploy --token <a32>",
}
_NAME_END = rf"([\w-]{{0,40}}+){_COLOURS}({'|'.join(JOINTS)}){_COLOURS}[ \t]{{0,40}}+{_COLOURS}"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_SCHEME = r"(?i)(?:bearer|basic|token|bot|api-?key|key|oauth|ssws|negotiate|ntlm|splunk|dpop)[ \t]+"
_OPENING = rf"(?:[rbuf@]|<!\[CDATA\[|(?:SecretStr|String::from|Some)\()?({_QUOTE})(?:\1\1)?"
_BARE_END = r"""[\s"'`\x1b]|\\[nrt"]|</|[,;&](?=\s|$|[\w .-]{1,30}=|["&])|[^\x00-\x7f\xc0-\u024f]"""
#: A call, an index, an attribute or an operator.
_CODE = (
    r"[-!*&(\[{@]*+[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)*+"
    r"(?:!?[(\[<]|[!?]?[)\]},;:]*$)"
)
#: Lines in which a space is all that parts a name from its value.
_SPACED = r"(?:^|\n|\\n|\b(?:ENV|ARG|set|setx|setenv|-[gUl]?x|login \S+) )[ \t]*$"


def find_assignments(text: str, lowered: str) -> list[Span]:
    spans = []
    for cue in _CUES:
        at = lowered.find(cue)
        while at >= 0:
            found = _assignment_at(text, at)
            spans += found
            at = lowered.find(cue, found[-1][1] if found else at + len(cue))
    return spans


def _assignment_at(text: str, at: int) -> list[Span]:
    if not (tail := compiled(_NAME_END).match(text, at)):
        return []
    joint = tail[2]
    before = text[max(0, at - 60) : at]
    if joint.isspace() and before.endswith(" ") and "login " not in before and "_" not in tail[1]:
        return []  # A word in a sentence: the commonest case by far.
    head = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    before = before[: len(before) - len(head)]
    name = head[before.endswith("\\") :] + tail[1]
    if name == "pass" and before.endswith(("-passin ", "-passout ", "-pass ", "-password ")):
        name = "password"  # OpenSSL's `pass:…`
    if not names.strength_of(name) or not _joins(name, joint, before):
        return []
    if apart := find_apart(text, tail.end(), name):
        return apart
    span = _value_at(text, tail.end(), name, joint, before)
    return [span] if span else []


def _value_at(text: str, start: int, name: str, joint: str, before: str) -> Span | None:
    opening = compiled(_OPENING).match(text, start)
    start = opening.end() if opening else start
    if scheme := compiled(_SCHEME).match(text, start):
        start, name = scheme.end(), "auth_token"
    closing = _closing(opening[1] if opening else "", joint)
    end = _end_of_value(text, start, closing, start + values.JUDGED_LENGTH)
    value = text[start:end]
    if not closing:
        value = _without_punctuation(value)
        after = text[start + len(value) : start + len(value) + 40]
        if not _is_literal(name, joint, value, before, after, spaced=text[start - 1].isspace()):
            return None
    elif (
        joint.endswith((",", "(", "==")) and values.is_wordy(value) and not values.has_digit(value)
    ):
        return None  # Another name in a list of names, or a comparison with one.
    if not (
        kind := names.kind_of_value("query_" + name if before[-1:] in ("?", "&") else name, value)
    ):
        return None
    if end == start + values.JUDGED_LENGTH:
        return start, _end_of_value(text, start, closing, len(text)), kind
    return start, start + len(value), kind


def _joins(name: str, joint: str, before: str) -> bool:
    """Whether this joint gives this name a value. The loose ones need more evidence."""
    if joint.isspace():
        is_flag = name.startswith("-") and not name.startswith(("--no-", "--ask-"))
        return is_flag or compiled(_SPACED).search(before) is not None
    if name == "PASS" and joint == ":":
        return not before.endswith("--- ")  # A test runner's verdict.
    if joint == "(":
        return (
            compiled(r"(?:^|\.)(?:set|with|Set|With|password$|token$|apiKey$)").search(name)
            is not None
        )
    if joint == ":" and before.endswith(":") and "arn:" in before:
        return False
    return not before.endswith(("$", "${")) or "=" in joint or joint == ":-"


def _closing(quote: str, joint: str) -> str | None:
    """What ends the value, unless it is a bare one."""
    if quote:
        closer = {"“": "”", "‘": "’"}.get(quote, quote)
        return rf"(?<!\\){re.escape(closer)}|\n"
    if joint.startswith("%"):
        return r"""%26|[&\s"'`)<]"""
    return "<" if joint.endswith(">") and joint != "=>" else None


def _end_of_value(text: str, start: int, closing: str | None, limit: int) -> int:
    end = compiled(closing or _BARE_END).search(text, start, limit + 32)
    return min(end.start() if end else len(text), limit)


def _without_punctuation(value: str) -> str:
    """Leave out what closes the sentence or the brackets around a bare value."""
    value = value.rstrip(".,;:\\")
    while (
        value and (opener := {")": "(", "]": "[", "}": "{"}.get(value[-1])) and opener not in value
    ):
        value = value[:-1].rstrip(".,;:")
    return value


def _is_literal(name: str, joint: str, value: str, before: str, after: str, spaced: bool) -> bool:
    """Whether a value without quotes is the thing itself, rather than code or prose."""
    if spaced and joint == "=" and not before.endswith(" " * 2) and "=" in value[:-2]:
        return False  # `PASSWORD= OTHER=1`
    is_setting = (
        not spaced and joint == "=" and (name.isupper() or before.endswith(("?", "&", ";")))
    )
    is_flag = name.startswith("-")
    if not compiled(_CODE).match(value) and not compiled(r"[A-Za-z'/-]+").fullmatch(value):
        return value[:1] not in ("(", "[", "{") or is_setting or values.has_digit(value)
    if bracket := compiled(r"[(\[<]").search(value):
        called = value[: bracket.start()]
        return (is_setting or not values.is_wordy(called)) and _is_scrambled(value)
    if values.looks_random(value, 6 if values.has_digit(value) else 16):
        return True
    if (is_setting and not after.startswith((",", ")"))) or (is_flag and not spaced):
        return True
    is_member = compiled(r"\.|::|->|^_" if joint == ":" else r"[._]|::|->").search(value)
    if is_member and not compiled(r"\d\d$").search(value):
        return False
    if values.has_digit(values.without_numbered_words(value)):
        return not compiled(
            r"(?i)(?:pass|pw|key|token|secret)[a-z]*\d$|[a-z]\w*(?:32|64|256)$"
        ).search(value)
    return _is_lone_word(name, joint, value, before, after)


def _is_scrambled(value: str) -> bool:
    return len(value) >= 8 and values.has_digit(value) and not compiled(r"[\])>(\[]$").search(value)


def _is_lone_word(name: str, joint: str, value: str, before: str, after: str) -> bool:
    """`password: swordfish` on a line of its own, which a variable or a sentence is not."""
    if names.strength_of(name) not in (names.PASSWORD, names.SECRET) or len(value) < 6:
        return False
    if compiled(r"[a-z\d][A-Z]|^[A-Z]+$|_t$|(?:ed|ing|ly|able|ion)$").search(value):
        return False
    if name.startswith("-"):
        return compiled(r"""[ ]-|[ ]?(?:$|\n|\\n|["'`])""").match(after) is not None
    if joint.endswith("|"):
        return False
    if joint.isspace() or not compiled(r"""\r?\n|\\n|$|["'`]|[ ]+#|[ ]\w+=""").match(after):
        return joint.isspace() and "login " in before and "machine " in before
    in_code = (
        "=" in joint and (joint != "=" or before.endswith("  ")) and before.endswith((" ", "\t"))
    )
    return not in_code and not (
        "=" in joint and not joint.startswith("=") and values.names_a_secret(value)
    )
