"""Values that do not follow their name directly: on the next line, in a list, or as a fallback."""

from __future__ import annotations

from edgar.redact import names, values
from edgar.redact.spans import Span, compiled

_BREAK = r"(?:\\{0,2}(?:\r?\n|\\n)){1,2}[ \t]{0,80}+"
_QUOTED = r"""\\?["'`]([^\s"'`\\]{6,4000}+)\\?["'`](?![ ]?:)"""
_LOOKUP = r"[\w$][\w$.:]{0,60}+(?:\([^()\n]{0,80}\)|\[[^\]\n]{0,80}\])?"
#: What may follow a name and its `=` or `:`, each with an example. The group is the value.
LAYOUTS = {
    rf"(?:[(\[](?:{_BREAK})?|{_BREAK}){_QUOTED}": 'const apiKey =\n  "<a32>";',
    rf"""{_BREAK}([^\s"'`\\:(\[<]{{8,4000}}+)(?=\r?\n|\\n|$|[ ]\\|[ ]-)""": "password:\n  <a16>",
    rf"{_LOOKUP}[ ](?:\|\||\?[?:]|or)[ ]{_QUOTED}": 'secret = env.SECRET || "<a24>"',
}
_ANY_LAYOUT = "|".join(LAYOUTS)
_NEXT_ITEM = rf",(?:{_BREAK}|[ ]?){_QUOTED}"


def find_distant_values(text: str, start: int, name: str) -> list[Span]:
    """A value this far from its name counts only if it also looks like a secret."""
    spans = []
    found = compiled(_ANY_LAYOUT).match(text, start)
    in_list = text.startswith("[", start)
    while found:
        begin, end = found.span(found.lastindex or 0)
        value = text[begin : min(end, begin + values.JUDGED_LENGTH)]
        kind = names.kind_of_value(name, value) if _looks_secret(value) else None
        if not kind:
            break
        spans.append(Span(begin, end, kind))
        found = compiled(_NEXT_ITEM).match(text, found.end()) if in_list else None
    return spans


def _looks_secret(value: str) -> bool:
    is_code = compiled(r"[\w.]+[-+*/|]?=[^=]|[\d.,_-]+$|[a-z_]+:").match(value)
    has_digit = values.has_digit(values.without_numbered_words(value))
    return not is_code and values.looks_random(value, 8 if has_digit else 20)
