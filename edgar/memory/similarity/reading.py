"""A fact as a row of words, each with what the comparison needs to know about it."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from edgar.memory.similarity import lexicon

NUMBER, LABEL = "number", "label"
_ENDINGS = (
    "ations",
    "ation",
    "ments",
    "ment",
    "ings",
    "ing",
    "ers",
    "ies",
    "ied",
    "er",
    "ed",
    "ly",
    "es",
    "s",
)
# Cutting long words is crude, but it joins the forms of a word in most languages.
_STEM_LENGTH = 7
_KOREAN_ENDING = r"(?<=.)(?:에서|으로|하기|한다|이다|[은는이가을를에의로])$"


class Word(NamedTuple):
    term: str
    #: A Han character is about half a word.
    weight: float
    #: The set of rivals or of subjects that it belongs to, NUMBER or LABEL.
    family: str
    #: The grammar word just before it, articles aside: "is", "with", "for".
    after: str
    #: Whether it looks like a name: capitalised in mid-sentence, or Latin among other scripts.
    is_name: bool


class _Lexicon(NamedTuple):
    terms: dict[str, str]
    families: dict[str, str]
    grammar: frozenset[str]


def stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 - (ending == "s"):
            if not word.endswith("ss"):
                word = word.removesuffix(ending) + "y" * ending.startswith("ie")
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        word = word[:-1]
    return word


@cache
def _lexicon() -> _Lexicon:
    terms: dict[str, str] = {}
    families: dict[str, str] = {}

    def learn(names: list[str]) -> str:
        keys = [" ".join(map(stem, name.split("+"))) for name in names]
        term = terms.get(keys[0], keys[0])
        terms.update(dict.fromkeys(keys, term))
        return term

    for line in lexicon.SYNONYMS.strip().splitlines():
        learn(line.split())
    for kind, table in (("rivals", lexicon.RIVALS), ("subjects", lexicon.SUBJECTS)):
        for number, line in enumerate(table.strip().replace("\n ", " ").splitlines()):
            families.update({learn(one.split("/")): f"{kind} {number}" for one in line.split()})
    terms.update({stem(word): str(n) for n, word in enumerate(lexicon.NUMBER_WORDS.split())})
    grammar = (lexicon.FILLER, lexicon.SETTERS, lexicon.PREPOSITIONS, lexicon.CJK_FILLER)
    return _Lexicon(terms, families, frozenset(" ".join(grammar).split()))


@lru_cache(256)
def read(text: str) -> tuple[Word, ...]:
    known = _lexicon()
    pieces = _pieces(unicodedata.normalize("NFKC", text))
    folded = [piece.casefold() for piece in pieces]
    stems = [stem(piece) if piece.isalpha() else piece for piece in folded]
    words: list[Word] = []
    after = ""
    at = 0
    while at < len(pieces):
        size = next((n for n in (3, 2) if " ".join(stems[at : at + n]) in known.terms), 1)
        piece, key = pieces[at], " ".join(stems[at : at + size])
        is_name = (at > 0 and not piece.islower() and piece.isascii()) or piece[1:] != piece[
            1:
        ].lower()
        if size == 1 and folded[at] in known.grammar and not (is_name and piece in ("Go", "MIT")):
            after = after if folded[at] in _ARTICLES else folded[at]
        elif not _is_hiragana(piece):
            term = known.terms.get(key) or (key[:_STEM_LENGTH] if key.isalpha() else key)
            term = "golang" if piece == "Go" else term
            family = known.families.get(term) or _numeric_family(term, words, after)
            is_name = is_name or (piece.isascii() and not _is_latin(text))
            weight = 0.5 if len(piece) == 1 and piece >= "\u0e00" else 1.0
            words.append(Word(term, weight, family, after, is_name))
            after = ""
        at += size
    return tuple(words)


_ARTICLES = frozenset(
    ("a", "an", "the", "our", "now", "only", "not", "el", "la", "der", "die", "das")
)


def _numeric_family(term: str, before: list[Word], after: str) -> str:
    """Tell a value, as in "port 80", from which one of a series is meant, as in "worker 3"."""
    if term.isalpha() or not any(map(str.isdigit, term)):
        return ""
    if not term[0].isdigit():
        return NUMBER if re.fullmatch(r"v[\d.]+", term) else f"{LABEL} {term.rstrip('0123456789')}"
    if after in lexicon.SERIES.split():
        return LABEL
    if after or not before or "." in term:
        return NUMBER
    last = before[-1]
    if last.term in _stems(lexicon.SERIES):
        return LABEL
    in_subject = len(before) <= 2 and not any(
        word.after in lexicon.SETTERS.split() for word in before
    )
    measured = last.family or last.term in _stems(lexicon.MEASURES) or not last.term.isascii()
    return LABEL if in_subject and not measured else NUMBER


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(
        _lexicon().terms.get(stem(word), stem(word)[:_STEM_LENGTH]) for word in words.split()
    )


def is_one_of(word: Word, words: str) -> bool:
    return word.term in _stems(words)


def _is_latin(text: str) -> bool:
    return text.isascii() or max(text) < "\u2100"


def _is_hiragana(piece: str) -> bool:
    return "\u3040" <= piece[0] <= "\u309f"


def _pieces(text: str) -> list[str]:
    if _is_latin(text) and not re.search("[\u0e00-\u0e7f]", text):
        return re.findall(r"\d+(?:[.:,]\d+)+|[^\W_]+", text)
    pieces = re.findall(_unspaced_pattern(), text)
    return [re.sub(_KOREAN_ENDING, "", piece) or piece for piece in pieces]


@cache
def _unspaced_pattern() -> str:
    """Known words first; then a run of katakana or Hangul, or a single character."""
    known = _lexicon()
    listed = [word for word in (*known.terms, *known.grammar) if "\u3400" <= word[0] <= "\u9fff"]
    whole = "|".join(sorted(listed, key=lambda word: (-len(word), word)))
    return (
        rf"{whole}|[\u30a0-\u30ff]+|[\uac00-\ud7af]+|\d+(?:[.:,]\d+)+"
        r"|[^\W_\u0e00-\u0e7f\u3040-\U0003134f]+|[^\W_]"
    )
