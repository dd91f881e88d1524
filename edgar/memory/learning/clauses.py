"""Cutting a sentence into the requests that it strings together, and tidying one into a fact."""

from __future__ import annotations

import re
from collections.abc import Iterator

from edgar.memory.learning.grammar import NOT, OPENER, ORDER, VERB, masked, pattern, without

_NEXT_REQUEST = pattern(
    r"; |(?<!\bno) [-–—]+ |—|\.{3,} ?|,? and then |, (?:and )?(?:then|also) |,? and also |, and,? "
)
_CLAUSE_START = (
    r"(?:(?:please|just|then|also|go ahead and) )*"
    rf"(?:{ORDER}|(?:let's|can you|could you|you|we|i)\b)"
)
_NEXT_CLAUSE = pattern(
    rf"(?:[,:] (?:and |but |so )?| (?:and|but|then) )(?={_CLAUSE_START})"
    r"|, (?=[a-z]{3,}ing\b)| (?=(?:please )?(?:make|making|be) sure\b)"
)
#: A clause that opens with one of these needs the next one to be whole.
_CONDITION = pattern(r"(?:when(?:ever)?|if|before|after|once|unless|(?:every|each|next) time)\b")
_AFTERTHOUGHT = pattern(
    r",? (?:because|bc|since|otherwise|according to|as per|as (?:is )?(?:specified|described|said)"
    r"|as (?:i|we|it|this|that)|so (?:that )?(?:i|we|it|you|they|someone))\b.*"
    r"|,? (?:please|pls|thanks|thank you|as well|though|too|for me|again)\W*$"
    r"|, (?:it|that|this|they)\b.*"
)
#: A file that was attached, or a smiley.
_TRAILER = re.compile(
    r"(?<!\bto)(?<!\bin)(?<!use)(?: +@\S+)+\W*$| [:;]-?[()|DP]$|[\s.!,:。！\U0001f300-\U0001faff]+$"
)
_NO_APOSTROPHE = re.compile(r"(?i)\b(do|does|did|is|are|should|would|could|ca|has|have)nt\b")
_BARE_VERB = pattern(rf"(?:(?:always|{NOT}) )?{VERB}$")


def requests(sentence: str) -> list[str]:
    """Its parts that could each be a sentence: "Fix it; never force push"."""
    return list(_cut(sentence, _NEXT_REQUEST))


def clauses(request: str) -> list[str]:
    """Its parts that each have a verb. A condition stays with what it governs."""
    return list(_cut(request, _NEXT_CLAUSE))


def _cut(text: str, boundary: re.Pattern[str]) -> Iterator[str]:
    plain, start, has_condition = masked(text), 0, False
    for match in boundary.finditer(plain):
        part = without(OPENER, plain[start : match.start()] + " ")[1].strip()
        if boundary is _NEXT_CLAUSE and _CONDITION.match(part) and not has_condition:
            has_condition = not part.lower().endswith("next time")
        elif not (_BARE_VERB.match(part) and match[0] == " and "):  # "Build and test the image"
            yield text[start : match.start()]
            start, has_condition = match.end(), False
    yield text[start:]


def trimmed(clause: str) -> str:
    """Without the reason, the thanks and the punctuation that follow it."""
    afterthought = _AFTERTHOUGHT.search(masked(clause))
    if afterthought:
        clause = clause[: afterthought.start()]
    return _TRAILER.sub("", _TRAILER.sub("", clause))


def as_fact(said: str) -> str:
    said = _NO_APOSTROPHE.sub(r"\1n't", " ".join(said.split()))
    said = re.sub(r"(?i)^(when \w+ing [^,]*?) to (?=(?:first )?(?:always|never) )", r"\1, ", said)
    said = re.sub(r"(?<= )i(?=[ '’])", "I", said)
    is_name = not re.match(r"[a-z'’]+[ ,]", said) or re.match(r"(?:p?npm|uv|git|pip|yarn) ", said)
    return said if is_name else said[0].upper() + said[1:]
