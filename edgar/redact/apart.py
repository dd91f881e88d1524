"""Values that stand apart from their name: on the next line, in a list, or as a fallback."""

from __future__ import annotations

from edgar.redact import names, values
from edgar.redact.spans import Span, compiled

_BREAK = r"(?:\\{0,2}(?:\r?\n|\\n)){1,2}[ \t]{0,80}+"
_QUOTED = r"""\\?["'`]([^\s"'`\\]{6,4000}+)\\?["'`](?![ ]?:)"""
_LOOKUP = r"[\w$][\w$.:]{0,60}+(?:\([^()\n]{0,80}\)|\[[^\]\n]{0,80}\])?"
#: What may follow a name and its `=` or `:`, each with an example. The group is the value.
LEADS = {
    rf"(?:[(\[](?:{_BREAK})?|{_BREAK}){_QUOTED}": 'const apiKey =\n  "<a32>";',
    rf"""{_BREAK}([^\s"'`\\:(\[<]{{8,4000}}+)(?=\r?\n|\\n|$|[ ]\\|[ ]-)""": "password:\n  <a16>",
    rf"{_LOOKUP}[ ](?:\|\||\?[?:]|or)[ ]{_QUOTED}": 'secret = env.SECRET || "<a24>"',
}
_LEAD = "|".join(LEADS)
_NEXT_ITEM = rf",(?:{_BREAK}|[ ]?){_QUOTED}"


def find_apart(text: str, start: int, name: str) -> list[Span]:
    """So far from its name, a value has to look like a secret by itself too."""
    spans = []
    found = compiled(_LEAD).match(text, start)
    in_list = text.startswith("[", start)
    while found:
        begin, end = found.span(found.lastindex or 0)
        value = text[begin : min(end, begin + values.JUDGED_LENGTH)]
        if not (_is_telling(value) and (kind := names.kind_of_value(name, value))):
            break
        spans.append((begin, end, kind))
        found = compiled(_NEXT_ITEM).match(text, found.end()) if in_list else None
    return spans


def _is_telling(value: str) -> bool:
    is_code = compiled(r"[\w.]+[-+*/|]?=[^=]|[\d.,_-]+$|[a-z_]+:").match(value)
    has_digit = values.has_digit(values.without_numbered_words(value))
    return not is_code and values.looks_random(value, 8 if has_digit else 20)
