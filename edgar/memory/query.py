"""What recall looks for, given a word, a fragment or a question."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from edgar.base.text import one_line
from edgar.base.words import CJK, STOP_WORDS, stems
from edgar.memory.thesaurus import synonym_groups

MAX_QUERY_WORDS = 32
_PARTS_SHARE = 0.3
#: These make a question of a query, and say little of what it is about.
_ASKING = frozenset("allowed go goes may must need ok okay use used using".split())
_ASKING_SHARE = 0.3

_PUNCTUATION = "\"'`()[]{}<>,.;:!?*“”‘’"
#: Composing would swap these variants of Han characters for others, which a fact may not have.
_COMPOSABLE = "[^\uf900-\ufaff\U0002f800-\U0002fa1f]+"


class Wanted(NamedTuple):
    word: str
    #: How much it counts, from 0 to 1.
    share: float
    synonyms: list[str]


def wanted_words(query: str) -> list[Wanted]:
    typed = _split(query)
    shares: dict[str, float] = {}
    for word in typed:
        shares[word] = _ASKING_SHARE if word in _ASKING else 1
        parts = _parts(word)
        for part in parts:
            shares.setdefault(part, _PARTS_SHARE / len(parts))
    telling = [word for word in shares if word not in STOP_WORDS] or list(shares)
    telling = sorted(telling, key=lambda word: -shares[word])[:MAX_QUERY_WORDS]
    synonyms = _synonyms(typed)
    return [Wanted(word, shares[word], synonyms.get(word, []) + _verbs(word)) for word in telling]


def spellings(word: str) -> set[str]:
    """A fact may hold a word composed or decomposed, as macOS gives file names."""
    return {word, unicodedata.normalize("NFD", word)}


def _verbs(word: str) -> list[str]:
    """What a tool does, as a "bundler" bundles. The stemmer leaves that ending on short words."""
    tool = re.fullmatch(r"([a-z]{4,})[eo]rs?", word)
    return [tool[1] + "ing"] if tool else []


def _synonyms(typed: list[str]) -> dict[str, list[str]]:
    """Other names for each word. Each word of a phrase gets those of the phrase."""
    groups = synonym_groups()
    listed = re.findall("[a-z]+", " ".join(map(" ".join, groups)))
    stem = stems({*listed, *(word for word in typed if word.isascii() and word.isalpha())})
    by_key: dict[str, list[str]] = {}
    for group in groups:
        for name in group:
            key = "+".join(stem.get(word, word) for word in name.split("+"))
            by_key.setdefault(key, []).extend(other for other in group if other != name)
    found: dict[str, list[str]] = {}
    for start in range(len(typed)):
        for size in (1, 2, 3):
            phrase = typed[start : start + size]
            key = "+".join(stem.get(word, word) for word in phrase).replace("-", "+")
            if key in by_key:
                names = [name.replace("+", " ") for name in by_key[key]]
                found.update(dict.fromkeys(phrase, names))
    return found


def _split(query: str) -> list[str]:
    text = one_line(query, 2000).lower()
    if not text.isascii():
        text = re.sub(_COMPOSABLE, lambda run: unicodedata.normalize("NFC", run[0]), text)
    pieces: list[str] = []
    for chunk in text.split():
        pieces += [chunk] if chunk.isascii() else re.split(f"([{CJK}]+)|[、。，？！]", chunk)
    stripped = (piece.strip(_PUNCTUATION) for piece in pieces if piece)
    words = (word.removesuffix("'s").removesuffix("’s") for word in stripped)
    return [word for word in words if word]


def _parts(word: str) -> list[str]:
    if word.isascii() or not re.match(f"[{CJK}]", word):
        return re.findall(r"[^\W_]{3,}", word)
    # No spaces mark the words of these scripts, so we search by pairs of characters.
    return [word[n : n + 2] for n in range(len(word) - 1)]
