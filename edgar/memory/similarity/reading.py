"""A fact as a row of words, each with what the comparison needs to know about it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from edgar.base.words import stems
from edgar.memory.similarity import lexicon, negation
from edgar.memory.thesaurus import RIVALS, SUBJECTS, SYNONYMS

NUMBER, LABEL = "number", "label"
# Cutting long words is crude, but it joins the forms of a word in most languages.
_STEM_LENGTH = 7
_KOREAN_ENDING = (
    r"(?<=.)(?:에서[는도]?|에[는도]|으로|하기|하지|한다|합니다|하세요|하십시오|하면|해야|해요|해라|하라"
    r"|되지|된다|됩니다|이다|입니다|[은는이가을를에의로])$"
)
#: Indic vowel signs are part of a word, though they are not letters.
_SPACED_WORD = r"\d+(?:[.:,]\d+)+|(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])+"
_ARTICLES = frozenset(lexicon.ARTICLES.split())
#: Spelled with capitals, these grammar words are names.
_NAMES = ("Go", "MIT")

#: Each call of the stemmer opens a database, so we remember its answers.
_known_stems: dict[str, str] = {}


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
    #: As it was written, in lower case.
    spelling: str
    #: Its fact has a negation of a language other than English.
    is_negated: bool


class _Lexicon(NamedTuple):
    terms: dict[str, str]
    families: dict[str, str]
    grammar: frozenset[str]


def prepare(texts: Iterable[str]) -> None:
    """Stem the words of many texts at once, which is far quicker than text by text."""
    _learn_stems(re.findall("[a-z]+", " ".join(texts).casefold()))


def _learn_stems(words: Iterable[str]) -> None:
    # The stemmer knows only English. Other words are just cut to length.
    new = [
        word for word in set(words).difference(_known_stems) if word.isascii() and word.isalpha()
    ]
    if new:
        _known_stems.update(stems(new))


def _stems_of(words: list[str]) -> list[str]:
    _learn_stems(words)
    return [_known_stems.get(word, word) for word in words]


@cache
def _lexicon() -> _Lexicon:
    terms: dict[str, str] = {}
    families: dict[str, str] = {}
    tables = (SYNONYMS, RIVALS, SUBJECTS, lexicon.NUMBER_WORDS)
    lists = (lexicon.SERIES, lexicon.MEASURES, lexicon.ADDITIVE, lexicon.CHANGES)
    prepare([*tables, *lists])

    def learn(names: list[str]) -> str:
        keys = [_lexicon_key(name) for name in names]
        term = terms.get(keys[0], keys[0])
        terms.update(dict.fromkeys(keys, term))
        return term

    for line in SYNONYMS.strip().splitlines():
        learn(line.split())
    for kind, table in (("rivals", RIVALS), ("subjects", SUBJECTS)):
        for number, line in enumerate(table.strip().replace("\n ", " ").splitlines()):
            families.update({learn(one.split("/")): f"{kind} {number}" for one in line.split()})
    terms.update({stem: str(n) for n, stem in enumerate(_stems_of(lexicon.NUMBER_WORDS.split()))})
    grammar = (lexicon.FILLER, lexicon.SETTERS, lexicon.PREPOSITIONS, lexicon.CJK_FILLER)
    return _Lexicon(terms, families, frozenset(" ".join(grammar).split()))


def _lexicon_key(name: str) -> str:
    if "+" in name:
        return " ".join(_stems_of(name.split("+")))
    return _known_stems.get(name, name)


@lru_cache(4096)
def read(text: str) -> tuple[Word, ...]:
    pieces = _pieces(_normalised(text))
    folded = [piece.casefold() for piece in pieces]
    stemmed = _stems_of(folded)
    is_negated = negation.is_negated(_normalised(text))
    words: list[Word] = []
    after = ""
    at = 0
    while at < len(pieces):
        piece, size = pieces[at], _phrase_length(stemmed[at : at + 3])
        is_name = _is_capitalised(piece, first=at == 0)
        if size == 1 and _is_grammar(piece, is_name):
            after = after if folded[at] in _ARTICLES else folded[at]
        elif not _is_hiragana(piece):
            term = "golang" if piece == "Go" else _term(" ".join(stemmed[at : at + size]))
            family = _family(term, words, after)
            is_name = is_name or _is_latin_among_other_scripts(piece, text)
            words.append(Word(term, _weight(piece), family, after, is_name, folded[at], is_negated))
            after = ""
        at += size
    return tuple(words)


def is_one_of(word: Word, words: str) -> bool:
    return word.term in _terms(words)


@cache
def _terms(words: str) -> frozenset[str]:
    return frozenset(map(_term, _stems_of(words.split())))


def _term(stem: str) -> str:
    return _lexicon().terms.get(stem) or (stem[:_STEM_LENGTH] if stem.isalpha() else stem)


def _phrase_length(stemmed: list[str]) -> int:
    """How many of these words make a phrase of the lexicon. A lone word makes one of length 1."""
    terms = _lexicon().terms
    if " ".join(stemmed[:3]) in terms:
        return 3
    return 2 if " ".join(stemmed[:2]) in terms else 1


def _is_grammar(piece: str, is_name: bool) -> bool:
    word = piece.casefold()
    is_listed = word in _lexicon().grammar or negation.is_negation(word)
    return is_listed and not (is_name and piece in _NAMES)


def _weight(piece: str) -> float:
    return 0.5 if len(piece) == 1 and piece >= "\u0e00" else 1.0


def _family(term: str, before: list[Word], after: str) -> str:
    family = _lexicon().families.get(term)
    if family:
        return family
    if term.isalpha() or not any(map(str.isdigit, term)):
        return ""
    if term[0].isdigit():
        return LABEL if _is_serial_number(term, before, after) else NUMBER
    return NUMBER if re.fullmatch(r"v[\d.]+", term) else f"{LABEL} {term.rstrip('0123456789')}"


def _is_serial_number(number: str, before: list[Word], after: str) -> bool:
    """Tell which one of a series is meant, as in "worker 3", from a value, as in "port 80"."""
    if after:
        return after in lexicon.SERIES.split()
    if not before or "." in number:
        return False
    last = before[-1]
    if is_one_of(last, lexicon.SERIES):
        return True
    is_measure = last.family or is_one_of(last, lexicon.MEASURES) or not last.term.isascii()
    return not is_measure and _is_subject(before)


def _is_subject(words: list[Word]) -> bool:
    return len(words) <= 2 and not any(word.after in lexicon.SETTERS.split() for word in words)


def _is_capitalised(piece: str, *, first: bool) -> bool:
    has_inner_capital = piece[1:] != piece[1:].lower()
    return has_inner_capital or (not first and piece.isascii() and not piece.islower())


def _is_latin_among_other_scripts(piece: str, text: str) -> bool:
    return piece.isascii() and not _is_latin(text)


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _is_latin(text: str) -> bool:
    return text.isascii() or max(text) < "\u2100"


def _is_hiragana(piece: str) -> bool:
    return "\u3040" <= piece[0] <= "\u309f"


def _pieces(text: str) -> list[str]:
    if _is_latin(text) and not re.search("[\u0e00-\u0e7f]", text):
        return re.findall(_SPACED_WORD, text)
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
